// Cards and hands, drawn about the origin. Suits are shapes, as phones would make them emoji.

import { rankOf, suitOf } from "../engine/cards.js";
import { box, COLOURS, disc, fill, placed, stroke } from "./paint.js";

/** @import {Pen} from "./paint.js" */

export const CARD = { width: 100, height: 140 };
const ORIGIN = { x: 0, y: 0 };
const [PAPER, SKIN, RED, BLUE, WINE] = ["#fffdf7", "#f7dcb9", "#cc2936", "#27508f", "#9e2b35"];
const STEM = "M-1 2Q-1 8-4 10H4Q1 8 1 2z";
const SUIT_SHAPES = [
  ["M0-10C3.5-5 9-2 9 2.3A4.3 4.3 0 0 1 .6 3.6H-.6A4.3 4.3 0 0 1-9 2.3C-9-2-3.5-5 0-10z", STEM],
  ["M0 9.5C-4 4-9.5 1-9.5-4A4.85 4.85 0 0 1 0-5.2A4.85 4.85 0 0 1 9.5-4C9.5 1 4 4 0 9.5z"],
  ["M0-10Q3.5-4.5 8 0Q3.5 4.5 0 10Q-3.5 4.5-8 0Q-3.5-4.5 0-10z"],
  [...[-5, 0, 5].map((x) => disc({ x, y: x ? 2 : -5.4 }, 4.6)), disc(ORIGIN, 3), STEM],
];
const STAR = ["M0-10L2.6-3.3 9.8-3 4.2 1.6 6 8.6 0 4.6-6 8.6-4.2 1.6-9.8-3-2.6-3.3z"];

// Pips as "column,row" from the middle. Those below it are upside down.
const CORNERS = "-1,-3 1,-3 -1,3 1,3";
const INNER = `${CORNERS} -1,-1 1,-1 -1,1 1,1`;
/** @type {Record<string, string>} */
const PIPS = {
  2: "0,-3 0,3",
  3: "0,-3 0,0 0,3",
  4: CORNERS,
  5: `${CORNERS} 0,0`,
  6: `${CORNERS} -1,0 1,0`,
  7: `${CORNERS} -1,0 1,0 0,-1.5`,
  8: `${CORNERS} -1,0 1,0 0,-1.5 0,1.5`,
  9: `${INNER} 0,0`,
  10: `${INNER} 0,-2 0,2`,
};

/**
 * @param {Pen} pen
 * @param {number} card
 */
export function cardFace(pen, card) {
  const [rank, suit] = [rankOf(card), suitOf(card)];
  const ink = suit === 1 || suit === 2 ? RED : COLOURS.black;
  /** @type {(x: number, y: number, scale: number, degrees?: number) => void} */
  const pip = (x, y, scale, degrees = 0) =>
    placed(pen, { x, y, scale, degrees }, () => {
      for (const shape of rank === "*" ? STAR : SUIT_SHAPES[suit]) fill(pen, ink, shape);
    });
  blankCard(pen);
  for (const degrees of [0, 180]) {
    placed(pen, { ...ORIGIN, degrees }, () => {
      if (rank === "*") pip(-36, -54, 1);
      else {
        const font = `700 23px "DejaVu Serif", Cambria, "Times New Roman", serif`;
        Object.assign(pen, { font, fillStyle: ink, textAlign: "center", textBaseline: "middle" });
        pen.fillText(rank, -36, -53, 22);
        pip(-36, -33, 0.7);
      }
      if ("JQK*".includes(rank)) figure(pen, rank, ink);
    });
  }
  if (rank === "A") pip(0, 0, 2.4);
  for (const place of PIPS[rank]?.split(" ") ?? []) {
    const [column, row] = place.split(",").map(Number);
    pip(14.5 * column, 13.5 * row, 0.9, row > 0 ? 180 : 0);
  }
}

/** @param {Pen} pen */
export function cardBack(pen) {
  blankCard(pen);
  fill(pen, WINE, box(ORIGIN, 86, 126, 4));
  for (let x = -30; x <= 30; x += 15) {
    for (let y = -48; y <= 48; y += 16) fill(pen, "#dba68e", `M${x - 4} ${y}l4-5 4 5-4 5z`);
  }
  fill(pen, WINE, disc(ORIGIN, 26));
  fill(pen, PAPER, disc(ORIGIN, 20));
  for (const shape of SUIT_SHAPES[0]) fill(pen, WINE, shape);
}

/**
 * A hand that points up, with its palm at the origin.
 * @param {Pen} pen
 * @param {string} cuff
 */
export function glove(pen, cuff) {
  const fingers = "M-12-4L-19-31M-3-8L-5-40M6-8L9-37M13-2L22-25M-10 12L-30-3";
  for (const rim of [3.2, 0]) {
    const colour = rim ? COLOURS.black : COLOURS.white;
    stroke(pen, colour, fingers, 10.8 + rim);
    stroke(pen, colour, "M0 2V10", 36 + rim);
  }
  stroke(pen, "#c3c2bd", "M-7-2L-5 11M0-2V11M7-2L5 11", 1.6);
  fill(pen, COLOURS.black, box({ x: 0, y: 30 }, 37, 15, 6));
  fill(pen, cuff, box({ x: 0, y: 30 }, 34, 12, 5));
}

/** @param {Pen} pen */
function blankCard(pen) {
  for (const [spread, shade] of ["#00000070", "#00000028", "#00000014"].entries()) {
    const rim = 2 * spread + 1.5;
    fill(pen, shade, box(ORIGIN, CARD.width + rim, CARD.height + rim, 9 + spread));
  }
  fill(pen, PAPER, box(ORIGIN, CARD.width, CARD.height, 8));
}

/**
 * The upper half of a court card or a joker.
 * @param {Pen} pen
 * @param {string} rank
 * @param {string} ink
 */
function figure(pen, rank, ink) {
  const [robe, trim] = ink === RED ? [RED, BLUE] : [BLUE, RED];
  const hair = { K: "#b4b9c4", Q: "#8a4b24" }[rank] ?? "#d9a03a";
  fill(pen, robe, "M-24-60H24V0H-24z");
  fill(pen, "#fcf1d2", "M-23-59H23V0H-23z");
  stroke(pen, hair, rank === "Q" ? "M0-35V-24" : "M0-35V-31", 24);
  fill(pen, robe, "M-23 .3V-11L-8-20H8L23-11V.3z");
  fill(pen, COLOURS.gold, "M-13-17L-8-20H8L13-17 4 .3H-4z");
  fill(pen, trim, "M-8-20H8L0-3z");
  stroke(pen, SKIN, "M0-35V-29", 17);
  if (rank === "K") fill(pen, hair, "M-9-29L0-28 9-29 7-19 0-12-7-19z");
  stroke(pen, COLOURS.black, "M-3.5-33h.01M3.5-33h.01", 2.2);
  stroke(pen, RED, "M-1.7-25H1.7", 1.6);
  if (rank === "J") {
    stroke(pen, COLOURS.gold, "M6-46L16-54", 4.4);
    stroke(pen, trim, "M-8-44H7", 11);
    fill(pen, COLOURS.gold, "M-11-41H11v3H-11z");
    return;
  }
  const [x, y] = rank === "*" ? [15, -49] : [12, rank === "Q" ? -50 : -53];
  const [crown, jewels] = rank === "*" ? [trim, "#e2a52b"] : ["#e2a52b", trim];
  fill(pen, crown, `M-10-39L${-x} ${y}-5-45 0-54 5-45 ${x} ${y} 10-39z`);
  stroke(pen, jewels, `M${-x} ${y}h.01M0-54h.01M${x} ${y}h.01`, 4.4);
}
