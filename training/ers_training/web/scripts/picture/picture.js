// A game at one moment, drawn like the desktop table of `ers_env.render.picture`.

import { PERSON } from "../engine/game.js";
import { drawArm, labelHand, REST_MS, RETURN_MS, reach } from "./arms.js";
import { counted, patternNames, standing } from "./captions.js";
import { BACK } from "./felt.js";
import { between, box, COLOURS, eased, fill, SEAT_COLOURS, stroke, tags, write } from "./paint.js";
import { PLATE_HEIGHT, pileSpot, places, TOP_CARD } from "./seating.js";

/** @import {Hand, Snapshot} from "../engine/snapshot.js" */
/** @import {Timeline} from "../engine/timeline.js" */
/** @import {Felt} from "./felt.js" */
/** @import {Tag} from "./paint.js" */
/** @import {Place} from "./seating.js" */

/**
 * @typedef {object} Scene
 * @property {Timeline} timeline
 * @property {string[]} names
 * @property {number} nowMs
 * @property {number} [lengthMs] when a replay ends, whether or not its game was over by then
 * @property {boolean} [playing] hide what a player may not see: patterns, and hands in flight
 * @property {boolean} [still] time stands, so no card is caught half way to its place
 * @property {number} [pendingMs] the time of a press that has yet to be judged
 * @property {Tag} [notice] words above the pile
 * @property {number} [countdown] how much of the wait for the next card is left
 */

export const LINGER_MS = 900; // after this long, nothing is left of a landing or a collection
const FLIP_MS = 120;
const STACK_SCALE = 0.46;
export const LESS_MOTION = matchMedia("(prefers-reduced-motion: reduce)");

/**
 * @param {Felt} felt
 * @param {Scene} scene
 */
export function drawScene(felt, scene) {
  const { timeline, names, nowMs, playing, notice, countdown } = scene;
  const [snapshot, hands, calm] = [timeline.at(nowMs), handsOf(scene), LESS_MOTION.matches];
  // A player must find each card in the same spot from its first millisecond.
  const slide = playing || calm || scene.still ? 1 : eased(nowMs - snapshot.gapStartMs, FLIP_MS);
  const moving = hands.length || nowMs - (snapshot.taken?.timeMs ?? -LINGER_MS) < LINGER_MS;
  const endMs = endOf(scene);
  const ended = nowMs >= endMs + (hands.length ? REST_MS : 0);
  const shown = [names, snapshot, hands, moving && nowMs, slide, notice, countdown, ended];
  if (!felt.begin(...shown)) return;

  const seats = places(felt.shape, names.length);
  for (const [seat, place] of seats.entries()) drawStack(felt, place, snapshot.counts[seat]);
  drawPile(felt, snapshot, seats, slide);
  if (!snapshot.pile.length) drawSweep(felt, scene, snapshot, seats);
  const byReach = [...hands].sort((a, b) => reach(a, nowMs, calm) - reach(b, nowMs, calm));
  const arms = [...new Map(byReach.map((hand) => [hand.seat, hand])).values()];
  for (const hand of arms) drawArm(felt.pen, hand, seats[hand.seat].plate, nowMs, calm);
  for (const [seat, place] of seats.entries()) drawPlate(felt, snapshot, seat, names[seat], place);
  labelPile(felt, snapshot);
  for (const hand of new Map(hands.map((each) => [each.seat, each])).values()) {
    labelHand(felt.pen, hand, seats[hand.seat], nowMs);
  }
  if (countdown !== undefined && !calm) felt.countdown(countdown);
  if (notice) felt.announce(notice);
  else if (snapshot.patterns.length && !playing) felt.announce(patternTag(snapshot.patterns));
  if (ended) drawEnding(felt, standing(snapshot, names));
}

/**
 * When the game ended or its replay stops. For a game that is still being played, that is never.
 * @param {Scene} scene
 */
function endOf({ timeline: { last }, lengthMs = Number.POSITIVE_INFINITY }) {
  return last.over ? last.timeMs : lengthMs;
}

/**
 * @param {string[]} patterns
 * @returns {Tag}
 */
export function patternTag(patterns) {
  return { text: patternNames(patterns).toUpperCase(), ink: COLOURS.black, paper: COLOURS.gold };
}

/**
 * @param {Scene} scene
 * @returns {Hand[]}
 */
function handsOf(scene) {
  const { timeline, nowMs, playing, pendingMs } = scene;
  const [{ lockedOut, out }, over] = [timeline.at(nowMs), nowMs >= endOf(scene)];
  const stopped = (/** @type {Hand} */ hand) => hand.stopMs <= Math.round(nowMs);
  const hands = timeline.hands(nowMs, LINGER_MS).filter((h) => stopped(h) || !(playing || over));
  if (pendingMs === undefined || lockedOut[PERSON] || out[PERSON]) return hands;
  const times = { sentMs: pendingMs, dueMs: pendingMs, stopMs: Math.min(pendingMs, nowMs) };
  return [...hands, { seat: PERSON, blind: false, outcome: "", ...times }];
}

/**
 * @param {Felt} felt
 * @param {Place} place
 * @param {number} count
 */
function drawStack(felt, { plate, stack }, count) {
  if (plate.x === stack.x && plate.y === stack.y) return;
  for (let layer = 0; layer < count / 4; layer++) {
    const at = { x: stack.x + layer / 2, y: stack.y - 1.5 * layer };
    felt.card(BACK, { ...stack, ...at, scale: STACK_SCALE });
  }
}

/**
 * @param {Felt} felt
 * @param {Snapshot} snapshot
 * @param {Place[]} seats
 * @param {number} slide how far the newest card has come
 */
function drawPile(felt, { pile, burnt, flipper }, seats, slide) {
  for (let layer = 0; layer < Math.min(burnt, 6); layer++) {
    const at = { x: TOP_CARD.x + 30 + 2 * layer, y: TOP_CARD.y + 6 };
    felt.card(BACK, { ...at, degrees: -74 - ((layer * 23) % 37), scale: 0.8 });
  }
  for (const [index, card] of pile.entries()) {
    const spot = pileSpot(index, pile.length);
    const isTop = index === pile.length - 1;
    const from = isTop
      ? between(spot, seats[flipper].stack, 0.3)
      : pileSpot(index, pile.length - 1);
    felt.card(card, { ...spot, ...between(from, spot, slide) });
  }
}

/**
 * Draw the last pile on its way to its winner.
 * @param {Felt} felt
 * @param {Scene} scene
 * @param {Snapshot} snapshot
 * @param {Place[]} seats
 */
function drawSweep(felt, { timeline, nowMs }, snapshot, seats) {
  const { taken } = snapshot;
  if (!taken) return;
  const sinceMs = nowMs - (timeline.winningHand(snapshot)?.stopMs ?? taken.timeMs);
  const moved = eased(sinceMs - REST_MS, RETURN_MS);
  const gone = LESS_MOTION.matches ? Math.floor(moved) : moved;
  for (const [index, card] of gone < 1 ? taken.top.entries() : []) {
    const spot = pileSpot(index, taken.top.length);
    const scale = 1 - gone * (1 - STACK_SCALE);
    felt.card(card, { ...spot, ...between(spot, seats[taken.seat].stack, gone), scale });
  }
}

/**
 * @param {Felt} felt
 * @param {Snapshot} snapshot
 */
function labelPile({ pen }, { pile, burnt, challenger, chancesLeft }) {
  const labels = [
    { text: counted(pile.length, "card"), ink: COLOURS.white, shows: pile.length > 0 },
    { text: `${burnt} burnt`, ink: COLOURS.ember, shows: burnt > 0 },
    { text: `${counted(chancesLeft, "chance")} left`, ink: COLOURS.gold, shows: challenger >= 0 },
  ];
  const shown = labels.filter((label) => label.shows);
  tags(pen, { x: 0, y: 90 }, ...shown.map((label) => ({ ...label, paper: COLOURS.shade })));
}

/**
 * @param {Felt} felt
 * @param {Snapshot} snapshot
 * @param {number} seat
 * @param {string} name
 * @param {Place} place
 */
function drawPlate({ pen, shape }, snapshot, seat, name, { plate }) {
  const states = {
    wins: seat === snapshot.winner,
    out: snapshot.out[seat],
    [snapshot.collectNext ? "takes" : "flips"]: seat === snapshot.owner && !snapshot.over,
    locked: snapshot.lockedOut[seat],
  };
  const state = Object.keys(states).find((each) => states[each]) ?? "";
  const lit = ["wins", "takes", "flips"].includes(state);
  const outline = box(plate, shape.plateWidth, PLATE_HEIGHT, 12);
  fill(pen, COLOURS.panel, outline);
  stroke(pen, lit ? COLOURS.gold : COLOURS.rim, outline, 2);
  const room = shape.plateWidth - (shape.tall ? 16 : 24);
  const [left, right, low] = [plate.x - room / 2, plate.x + room / 2, plate.y + 11];
  const ink = state === "out" ? COLOURS.grey : SEAT_COLOURS[seat];
  write(pen, name, { x: left, y: plate.y - 9 }, { size: 15, ink, bold: true, align: "left", room });
  const count = counted(snapshot.counts[seat], "card");
  write(pen, count, { x: left, y: low }, { size: 14, ink: COLOURS.white, align: "left" });
  const tone = lit ? COLOURS.gold : COLOURS.grey;
  write(pen, state, { x: right, y: low }, { size: 12.5, ink: tone, bold: true, align: "right" });
}

/**
 * @param {Felt} felt
 * @param {string[]} standing
 */
function drawEnding({ pen }, [title, ...holders]) {
  const top = -4 - 15 * holders.length;
  const outline = box({ x: 0, y: 0 }, 250, 54 + 30 * holders.length, 16);
  fill(pen, COLOURS.panel, outline);
  stroke(pen, COLOURS.gold, outline, 2);
  write(pen, title, { x: 0, y: top }, { size: 15, ink: COLOURS.white });
  for (const [row, name] of holders.entries()) {
    const how = { size: holders.length > 1 ? 20 : 24, ink: COLOURS.gold, bold: true, room: 222 };
    write(pen, name, { x: 0, y: top + 32 + 30 * row }, how);
  }
}
