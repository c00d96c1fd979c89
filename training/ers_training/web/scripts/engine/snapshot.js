// A table's record as plain values, to be drawn and told.

import { facts } from "./kernel.js";
import { shapesOf } from "./options.js";
import { NOBODY } from "./table.js";

/** @import {Options} from "./options.js" */
/** @import {Item} from "./records.js" */
/** @import {Table} from "./table.js" */

/**
 * @typedef {object} Hand
 * @property {number} seat
 * @property {number} sentMs
 * @property {number} dueMs
 * @property {boolean} blind it left before the card that it meets could be seen
 * @property {string} outcome "won", "false", "empty" or "withdrawn"; nothing while it flies
 * @property {number} stopMs when it landed or was withdrawn
 */
/** @typedef {{kind: string, seat: number, detail: number}} TableEvent */
/** @typedef {ReturnType<typeof takeSnapshot>} Snapshot */

/** @param {Table} table */
export function takeSnapshot({ record, options, tick, over }) {
  const timeMs = tick * options.tick_ms;
  const seats = Array.from({ length: options.num_players }, (_, n) => record.item("seats", n));
  const events = Array.from({ length: record.get("event_count") }, (_, n) => ({
    kind: facts.events[record.get("events", 3 * n)],
    seat: record.get("events", 3 * n + 1),
    detail: record.get("events", 3 * n + 2),
  }));
  return {
    tick,
    timeMs,
    over,
    events,
    counts: seats.map((seat) => seat.get("count")),
    lockedOut: seats.map((seat) => seat.get("locked_out") !== 0),
    out: seats.map((seat) => seat.get("out") !== 0),
    pile: record.list("pile", record.get("pile_count")),
    burnt: record.get("burnt_count"),
    patterns: patternsOf(record.get("matched"), options),
    owner: record.get("owner"),
    collectNext: record.get("collect_next") !== 0,
    challenger: record.get("challenger"),
    chancesLeft: record.get("chances_left"),
    flips: record.get("flips"),
    flipper: record.get("last_flipper"),
    gapStartMs: timeMs - record.get("age") * options.tick_ms,
    winner: record.get("winner"),
    taken: lastCollection(record, options),
    hands: handsOf(seats, events, timeMs),
  };
}

/**
 * The hands that stopped in the last tick, in order, and then those that still fly.
 * @param {Item[]} seats
 * @param {TableEvent[]} events
 * @param {number} timeMs
 */
function handsOf(seats, events, timeMs) {
  /** @type {(seat: number) => Hand} */
  const flying = (seat) => ({
    seat,
    sentMs: seats[seat].get("sent_ms"),
    dueMs: seats[seat].get("due_ms"),
    blind: seats[seat].get("blind") !== 0,
    outcome: "",
    stopMs: Number.POSITIVE_INFINITY,
  });
  const hands = [];
  let lastMs = timeMs;
  for (const { kind, seat, detail } of events) {
    if (kind !== "landed" && kind !== "withdrawn") continue;
    const hand = flying(seat);
    hand.outcome = kind === "landed" ? facts.outcomes[detail] : kind;
    hand.stopMs = Math.min(hand.dueMs, lastMs);
    // A hand that leaves and lands in one tick meets the card that its seat saw.
    hand.blind &&= !events.some((event) => event.kind === "sent" && event.seat === seat);
    if (hand.outcome === "won") lastMs = hand.dueMs;
    hands.push(hand);
  }
  return [...hands, ...seats.flatMap((seat, n) => (seat.get("flying") ? [flying(n)] : []))];
}

/**
 * @param {Item} record
 * @param {Options} options
 */
function lastCollection(record, options) {
  if (record.get("taken_by") === NOBODY) return null;
  const marginMs = record.get("taken_margin_ms");
  return {
    seat: record.get("taken_by"),
    timeMs: record.get("taken_tick") * options.tick_ms,
    cards: record.get("taken_count"),
    top: record.list("taken_top", 4).filter(Boolean).reverse(), // a seen card is never 0
    patterns: patternsOf(record.get("taken_with"), options),
    marginMs: marginMs < 0 ? null : marginMs,
  };
}

/**
 * @param {number} bits
 * @param {Options} options
 */
function patternsOf(bits, options) {
  return [...facts.patterns, ...shapesOf(options)].filter((_, bit) => (bits >> bit) & 1);
}
