// The table's rules in brief, on the first screen and in a pause.

import { parseHands } from "../engine/cards.js";
import { counted } from "../picture/captions.js";
import { make, tiles } from "./dom.js";

/** @import {Options} from "../engine/options.js" */

/**
 * @param {Options} options
 * @param {Record<string, {title: string, cards: string, about: string}>} examples of each pattern
 */
export function listRules({ patterns, chances, burn, flip }, examples) {
  /** @type {(cards: string) => HTMLElement} */
  const shown = (cards) => tiles(parseHands([cards], 1)[0]);
  /** @type {(sign: Node | string, title: string, words: string) => HTMLElement} */
  const rule = (sign, title, words) =>
    make("li", {}, make("span", {}, sign), make("p", {}, make("b", {}, title), ` ${words}`));
  const rules = patterns.map((name) =>
    rule(shown(examples[name].cards), `Slap ${examples[name].title}:`, `${examples[name].about}.`),
  );
  const letters = Object.keys(chances);
  if (letters.length) {
    const counts = letters.map((letter) => `${letter}\u00a0${chances[letter]}`).join(", ");
    const words =
      `after a letter card, the next player has a few chances (${counts}) to turn one too. ` +
      "If none comes, the challenger takes the pile.";
    rules.push(rule(shown(letters.join(" ")), "A challenge:", words));
  }
  const cost = burn ? `costs ${counted(burn, "card")}, burnt under the pile.` : "is free.";
  rules.push(rule(shown("6h 9s"), "A false slap", cost));
  if (flip === "manual") rules.push(rule(make("kbd", {}, "F"), "Flip", "your own card early."));
  for (const list of document.querySelectorAll(".rules")) {
    list.replaceChildren(...rules.map((each) => each.cloneNode(true)));
  }
}
