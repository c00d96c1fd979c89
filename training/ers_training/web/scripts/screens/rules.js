// The table's rules in brief, made from its options.

import { facts } from "../engine/kernel.js";
import { deckSize } from "../engine/options.js";
import { counted } from "../picture/captions.js";
import { make, namedTiles } from "./dom.js";

/** @import {Options} from "../engine/options.js" */
/** @typedef {{cards: string[], hands: string[][], sudden: boolean}} Pile see `web.examples` */

/**
 * @typedef {object} Examples from the table's own deck
 * @property {(Pile & {title: string, about: string})[]} patterns
 * @property {Pile | null} plain one that shows no pattern
 * @property {Pile | null} challenge
 */

/** Whether any pile can be slapped at the page's table. `listRules` sets it. */
export const slaps = { arePossible: true };

/**
 * @param {Options} options
 * @param {Examples} examples
 */
export function listRules(options, { patterns, plain }) {
  slaps.arePossible = patterns.length > 0;
  for (const words of document.querySelectorAll("[data-if-slaps]")) {
    words.toggleAttribute("hidden", !slaps.arePossible);
  }
  /** @type {(sign: Node | string, title: string, words: string) => HTMLElement} */
  const rule = (sign, title, words) =>
    make("li", {}, make("span", {}, sign), make("p", {}, make("b", {}, title), ` ${words}`));
  const { ranks, suits, jokers, chances } = options;
  const letters = ranks.filter((rank) => rank in chances);
  const sights = [...new Set(options.sight_ms.slice(1))].sort((a, b) => a - b);
  const isUsualDeck = ranks.length === facts.ranks.length - 1 && suits === 4 && !jokers;
  const rules = [
    ...patterns.map((each) =>
      rule(namedTiles(each.cards), `Slap ${each.title}:`, `${each.about}.`),
    ),
    !patterns.length && rule("", "No pile", "can be slapped at this table."),
    letters.length && rule(namedTiles(letters), "A challenge:", challenge(options, letters)),
    plain && rule(namedTiles(plain.cards), "A false slap", `${falseSlapCost(options)}.`),
    rule("", "With no cards,", withoutCards(options)),
    !isUsualDeck && rule(jokers ? namedTiles(["*"]) : "", "The deck", deck(options)),
    options.flip === "manual" && rule(make("kbd", {}, "F"), "Flip", "your own card early."),
    sights.some(Boolean) &&
      rule("", "Your rivals", `see the table ${sights.join(" or ")} ms late.`),
  ].filter((each) => each instanceof HTMLElement);
  for (const list of document.querySelectorAll(".rules")) {
    list.replaceChildren(...rules.map((each) => each.cloneNode(true)));
  }
}

/** @param {Options} options */
export function falseSlapCost({ burn }) {
  return burn ? `costs ${counted(burn, "card")}, burnt under the pile` : "is free";
}

/**
 * @param {Options} options
 * @param {string[]} letters
 */
function challenge({ chances, short_challenge }, letters) {
  const counts = letters.map((letter) => `${letter}\u00a0${chances[letter]}`).join(", ");
  const short = short_challenge === "forfeit" ? ", or their cards run out" : "";
  return (
    `after one of these, the next player has some chances (${counts}) to turn one too. ` +
    `If none comes${short}, the challenger takes the pile.`
  );
}

/** @param {Options} options */
function withoutCards({ slap_in, cardless_false_slap }) {
  if (!slap_in) return "you are out once your turn comes, or someone else takes the pile.";
  if (!slaps.arePossible) return "only a challenge that you have already made can win you more.";
  const penalty = {
    lockout: " A false slap then bars you until the pile is taken.",
    eliminate: " A false slap then puts you out.",
  }[cardless_false_slap];
  return `you can slap your way back in.${penalty ?? ""}`;
}

/** @param {Options} options */
function deck(options) {
  const { ranks, suits, jokers } = options;
  const which = ranks.length === facts.ranks.length - 1 ? "every rank" : ranks.join(" ");
  const cards = `has ${deckSize(options)} cards: ${suits} each of ${which}`;
  if (!jokers) return `${cards}.`;
  return `${cards}, and ${counted(jokers, "joker")}. A joker is not wild: it matches no other rank.`;
}
