// The page's elements. Text always goes in as text, never as markup.

import { parseHands, rankOf, suitOf } from "../engine/cards.js";

/**
 * @template {Element} [Kind=HTMLElement]
 * @param {string} id
 * @returns {Kind}
 */
export function byId(id) {
  return /** @type {any} */ (document.getElementById(id));
}

/**
 * @param {string} tag
 * @param {Record<string, unknown>} properties
 * @param {(Node | string)[]} children
 */
export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/**
 * Set an element's text only if it differs, so that a screen reader does not say it again.
 * @param {string} id
 * @param {string} text
 */
export function setText(id, text) {
  if (byId(id).textContent !== text) byId(id).textContent = text;
}

/**
 * Set what each of these buttons does. None submits its form, as a course site's frame may
 * forbid that.
 * @param {Record<string, () => void>} actions
 */
export function onClick(actions) {
  for (const [id, action] of Object.entries(actions)) {
    byId(id).onclick = (event) => {
      event.preventDefault();
      action();
    };
  }
}

/**
 * Fill a list of figures, each under its title.
 * @param {string} id
 * @param {Record<string, string>} figures
 */
export function setFigures(id, figures) {
  const pairs = Object.entries(figures);
  byId(id).replaceChildren(
    ...pairs.map(([title, text]) => make("div", {}, make("dt", {}, title), make("dd", {}, text))),
  );
}

/**
 * Cards as small tiles in a line of text.
 * @param {number[]} cards
 */
export function tiles(cards) {
  const tile = (/** @type {number} */ card) => {
    const className = [1, 2].includes(suitOf(card)) ? "tile red" : "tile";
    return make("b", { className }, rankOf(card).replace("*", "★"));
  };
  return make("span", { className: "tiles" }, ...cards.map(tile));
}

/**
 * Cards by their names, as in "Qh".
 * @param {string[]} names
 */
export function namedTiles(names) {
  return tiles(parseHands([names], 1)[0]);
}

/**
 * @param {string} name
 * @param {string} text
 */
export function download(name, text) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  make("a", { href, download: name }).click();
}

/**
 * @param {string} name
 * @param {(string | number)[][]} rows
 */
export function downloadCsv(name, rows) {
  download(name, rows.map((row) => `${row.join(",")}\n`).join(""));
}
