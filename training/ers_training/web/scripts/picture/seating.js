// Where things lie on a table that is wide, as on a laptop, or tall, as on a phone.
// Lengths are in the table's own units, from its middle. A card is 100 units wide.

/** @import {Point} from "./paint.js" */
/** @typedef {{width: number, height: number, tall: boolean, plateWidth: number}} Shape */

/**
 * @typedef {object} Place
 * @property {Point} plate
 * @property {Point & {degrees: number}} stack under the plate where the table has no room for it
 */

export const PLATE_HEIGHT = 48;
export const TOP_CARD = { x: 40, y: -4 };

// A tall table's places, clockwise from the bottom, and which of them 2 to 8 seats take.
const TALL_PLACES = ["0,1", "-1,.66", "-1,-.66", "-1,-1", "0,-1", "1,-1", "1,-.66", "1,.66"];
const TALL_SEATINGS = ["04", "026", "0246", "01267", "012467", "0123567", "01234567"];

/**
 * The table that best fills so many CSS pixels.
 * @param {number} width
 * @param {number} height
 * @returns {Shape}
 */
export function shapeFor(width, height) {
  /** @type {(low: number, value: number, high: number) => number} */
  const clamp = (low, value, high) => Math.min(high, Math.max(low, value));
  if (width < 1.15 * height) {
    const tallness = clamp(430, (400 * height) / width, 680);
    return { width: 400, height: tallness, tall: true, plateWidth: 126 };
  }
  const units = height < 400 ? 390 : 548;
  const wideness = clamp(720, (units * width) / height, 1000);
  return { width: wideness, height: units, tall: false, plateWidth: wideness < 860 ? 140 : 172 };
}

/**
 * @param {Shape} shape
 * @param {number} seats
 * @returns {Place[]}
 */
export function places(shape, seats) {
  const reach = { x: (shape.width - shape.plateWidth) / 2 - 5, y: shape.height / 2 - 30 };
  const roomy = shape.height >= 470;
  return Array.from({ length: seats }, (_, seat) => {
    const [x, y] = shape.tall ? tallPlace(seat, seats) : widePlace(seat / seats);
    const plate = { x: x * reach.x, y: y * reach.y };
    let stack = plate;
    if (!shape.tall && roomy) stack = { x: (reach.x - shape.plateWidth / 2 - 56) * x, y: 160 * y };
    else if (shape.tall && Math.abs(y) < 1) stack = { x: 150 * x, y: plate.y - 64 * Math.sign(y) };
    else if (roomy && !x) stack = { x: 0, y: plate.y - 68 * y };
    const degrees = shape.tall || !roomy ? 0 : (Math.atan2(-stack.x, stack.y) * 180) / Math.PI;
    return { plate, stack: { ...stack, degrees } };
  });
}

/**
 * Where a card of the pile lies. The top four and the first show their corners, as patterns
 * depend on them.
 * @param {number} index
 * @param {number} count
 */
export function pileSpot(index, count) {
  const depth = count - 1 - index;
  let left = 27 * Math.min(depth, 3);
  if (depth > 3) left += 2 * Math.min(depth - 3, 8) + (index === 0 ? 26 : 0);
  return { x: TOP_CARD.x - left, y: TOP_CARD.y, degrees: [-1, 2, 0, -2, 1][index % 5] };
}

/**
 * @param {number} seat
 * @param {number} seats
 */
function tallPlace(seat, seats) {
  return TALL_PLACES[Number(TALL_SEATINGS[seats - 2][seat])].split(",").map(Number);
}

/**
 * Clockwise from the bottom, round a shape between an ellipse and a box.
 * @param {number} share
 */
function widePlace(share) {
  const onCircle = [-Math.sin(2 * Math.PI * share), Math.cos(2 * Math.PI * share)];
  return onCircle.map((each) => Math.sign(each) * Math.abs(each) ** 0.72);
}
