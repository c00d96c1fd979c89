// The byte that stands for a card, as in `ers_env.cards`.

import { InputError, list, refuse } from "./checks.js";
import { facts } from "./kernel.js";

/** @typedef {(string | (string | number)[])[]} Hands each seat's cards, top first */

const SUITS = "shdc♠♥♦♣♤♡♢♧";
const CARD = /^(10|[2-9tjqka*])([shdc♠♥♦♣♤♡♢♧]?)(?:\ufe0e|\ufe0f)?$/;

/** @param {number} card */
export function rankOf(card) {
  return facts.ranks[card % facts.suitStep];
}

/**
 * 0 to 3, for spades, hearts, diamonds and clubs.
 * @param {number} card
 */
export function suitOf(card) {
  return Math.floor(card / facts.suitStep) % 4;
}

/**
 * @param {string} rank
 * @param {number} suit
 */
export function makeCard(rank, suit) {
  return facts.ranks.indexOf(rank) + (suit % 4) * facts.suitStep;
}

/**
 * Given hands as cards. A card without a suit gets its rank's next one.
 * @param {unknown} hands
 * @param {number} seats
 */
export function parseHands(hands, seats) {
  /** @type {Record<string, number>} */
  const dealt = {};
  /** @param {unknown} name */
  const parse = (name) => {
    const found = CARD.exec(String(name).trim().toLowerCase());
    if (!found) throw refuse("a card in hands", "2 to 10, J, Q, K, A or *, and a suit", name);
    const rank = found[1].toUpperCase().replace("T", "10");
    const before = dealt[rank] ?? 0;
    dealt[rank] = before + 1;
    return makeCard(rank, found[2] ? SUITS.indexOf(found[2]) : before);
  };
  const cards = list("hands", hands, seats).map((hand) =>
    (Array.isArray(hand) ? hand : (String(hand).match(/[^\s,]+/g) ?? [])).map(parse),
  );
  const total = cards.flat().length;
  if (total < 1 || total > facts.maxCards) {
    throw new InputError(`hands must hold 1 to ${facts.maxCards} cards in all, not ${total}`);
  }
  return cards;
}
