// Hands on their way to the pile and back.

import {
  between,
  COLOURS,
  disc,
  eased,
  fill,
  placed,
  SEAT_COLOURS,
  stroke,
  tags,
} from "./paint.js";
import { TOP_CARD } from "./seating.js";
import { glove } from "./sprites.js";

/** @import {Hand} from "../engine/snapshot.js" */
/** @import {Pen, Point} from "./paint.js" */
/** @import {Place} from "./seating.js" */

export const REST_MS = 240; // a hand lies on the pile
export const RETURN_MS = 320;

/**
 * From 0 at its seat to 1 on the pile. It flies evenly, so distance shows time. With `calm`, as for
 * a reader who wants less motion, it shows only while it rests.
 * @param {Hand} hand
 * @param {number} nowMs
 * @param {boolean} calm
 */
export function reach({ sentMs, dueMs, stopMs }, nowMs, calm) {
  const flownMs = Math.min(nowMs, stopMs) - sentMs;
  const reached = dueMs > sentMs ? Math.min(1, flownMs / (dueMs - sentMs)) : 1;
  if (calm) return nowMs >= stopMs && nowMs < stopMs + REST_MS ? reached : 0;
  return reached * (1 - eased(nowMs - stopMs - REST_MS, RETURN_MS));
}

/**
 * @param {Pen} pen
 * @param {Hand} hand
 * @param {Point} shoulder
 * @param {number} nowMs
 * @param {boolean} calm
 */
export function drawArm(pen, hand, shoulder, nowMs, calm) {
  const [dx, dy] = [TOP_CARD.x - shoulder.x, TOP_CARD.y + 16 - shoulder.y];
  const length = (Math.hypot(dx, dy) - 22) * reach(hand, nowMs, calm);
  if (length < 1) return;
  const [colour, sinceMs] = [SEAT_COLOURS[hand.seat], nowMs - hand.stopMs];
  const impact = { won: COLOURS.gold, false: COLOURS.alarm }[hand.outcome];
  const palm = { x: 0, y: -length };
  placed(pen, { ...shoulder, degrees: (Math.atan2(dx, -dy) * 180) / Math.PI }, () => {
    const wrist = Math.min(0, 32 - length);
    /** @type {(width: number) => string} */
    const sleeve = (width) =>
      `M${-20 * width} 0L${-15 * width} ${wrist}h${30 * width}L${20 * width} 0z`;
    fill(pen, COLOURS.black, sleeve(1));
    fill(pen, `${colour}c0`, sleeve(0.9));
    fill(pen, `${colour}80`, sleeve(0.55));
    if (impact && !calm && sinceMs >= 0 && sinceMs < REST_MS) {
      const share = sinceMs / REST_MS;
      stroke(pen, impact, disc(palm, 46 + 40 * share), 8 * (1 - share));
    }
    placed(pen, { ...palm, scale: Math.min(1, 0.5 + length / 100) }, () => glove(pen, colour));
  });
}

/**
 * What became of a hand, or that it flies blind, in words.
 * @param {Pen} pen
 * @param {Hand} hand
 * @param {Place} place
 * @param {number} nowMs
 */
export function labelHand(pen, hand, { plate, stack }, nowMs) {
  const onPlate = plate.x === stack.x && plate.y === stack.y;
  const spot = onPlate ? between(plate, { x: 0, y: 0 }, 0.24) : stack;
  const { black, gold, white, alarm, panel } = COLOURS;
  if (nowMs < hand.stopMs) {
    if (hand.blind) tags(pen, spot, { text: "blind", ink: SEAT_COLOURS[hand.seat], paper: panel });
  } else if (hand.outcome === "won") {
    tags(pen, spot, { text: hand.blind ? "blind slap!" : "slap!", ink: black, paper: gold });
  } else if (hand.outcome === "false") {
    tags(pen, spot, { text: "false slap", ink: white, paper: alarm });
  }
}
