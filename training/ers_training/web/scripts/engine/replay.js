// A game as its deal and its actions, in the format of `ers_env.replay`.

import { choice, InputError, list, parseStamped, refuse, whole } from "./checks.js";
import { facts } from "./kernel.js";
import { MAX_LATENCY_MS, parseOptions, storedOptions } from "./options.js";
import { FASTEST_MS } from "./presses.js";
import { DRAWN, Table } from "./table.js";
import { Timeline } from "./timeline.js";

/** @import {Deal} from "./table.js" */
/** @typedef {Deal & {names: string[], ticks: number, actions: number[][]}} Replay */

const VERSION = 1;
const VERSION_WITH_STATE = 2;
const ENVIRONMENT = "ers_v0";
const MAX_TICKS = 1_000_000; // the page plays a replay through before it shows it

/**
 * @param {string} text
 * @returns {Replay}
 */
export function readReplay(text) {
  // A seed may have more digits than a JavaScript number keeps.
  const exact = text.replace(/([{,]\s*"seed"\s*:\s*)(\d+)(?=\s*[,}])/, '$1"$2"');
  const stored = parseStamped(exact, "replay", VERSION_WITH_STATE);
  if (stored.state) {
    throw refuse(
      "a replay in this page",
      "of a game from its deal",
      "one that starts from a state",
    );
  }
  choice("its environment", stored.environment, [ENVIRONMENT]);
  const options = parseOptions(stored.options);
  const seats = options.num_players;
  if (!/^\d{1,20}$/.test(stored.seed) || BigInt(stored.seed) >= 2n ** 64n) {
    throw refuse("seed", "a whole number of up to 64 bits", stored.seed);
  }
  const names = list("names", stored.names, seats);
  if (names.some((name) => typeof name !== "string")) throw refuse("names", "texts", names);
  const ticks = whole("ticks", stored.ticks, 0, options.max_cycles);
  if (ticks > MAX_TICKS) {
    throw new InputError(`it has over ${MAX_TICKS} ticks, too many for a page. Use ers replay`);
  }
  const actions = list("actions", stored.actions).map((row) => parseRow(row, ticks, seats));
  const places = actions.map(([tick, seat]) => tick * seats + seat);
  if (places.some((place, n) => n > 0 && place <= places[n - 1])) {
    throw new InputError("actions must be in order of tick and seat, one for each at most");
  }
  const first = stored.first === null ? null : whole("first", stored.first, 0, seats - 1);
  const hands = stored.hands === null ? null : list("hands", stored.hands, seats);
  return { options, seed: BigInt(stored.seed) % 2n ** 63n, names, hands, first, ticks, actions };
}

/** @param {Replay} replay */
export function writeReplay({ options, ...game }) {
  const stamp = { format: "ers-replay", version: VERSION, environment: ENVIRONMENT };
  const lines = Object.entries({ ...stamp, options: storedOptions(options), ...game }).map(
    ([key, value]) => `  "${key}": ${typeof value === "bigint" ? value : JSON.stringify(value)}`,
  );
  return `{\n${lines.join(",\n")}\n}\n`;
}

/**
 * Have the kernel play the whole game again.
 * @param {Replay} replay
 */
export function playThrough(replay) {
  const table = new Table(replay);
  const timeline = new Timeline(table);
  const chairs = table.chairs.items;
  let row = 0;
  for (let tick = 0; tick < replay.ticks; tick++) {
    if (table.over) {
      throw new InputError(`it has ${replay.ticks} ticks, but its game ends after ${tick}`);
    }
    const latencies = chairs.map(() => DRAWN);
    for (const chair of chairs) chair.set({ action: facts.actions.wait, due: false });
    for (; replay.actions[row]?.[0] === tick; row++) {
      const [, seat, action, latency = DRAWN] = replay.actions[row];
      chairs[seat].set({ action });
      latencies[seat] = latency;
    }
    const { pile, gapStartMs } = timeline.last;
    table.runTick(latencies);
    timeline.note(table);
    // A person's hand has only the time of its press. It is blind if no reaction is that quick.
    for (const hand of pile.length ? timeline.last.hands : []) {
      hand.blind ||= latencies[hand.seat] !== DRAWN && hand.dueMs - gapStartMs < FASTEST_MS;
    }
  }
  return { table, timeline };
}

/**
 * @param {unknown} row
 * @param {number} ticks
 * @param {number} seats
 */
function parseRow(row, ticks, seats) {
  const [tick, seat, action, ...latency] = list("a row of actions", row, 3, 4);
  return [
    whole("an action's tick", tick, 0, ticks - 1),
    whole("an action's seat", seat, 0, seats - 1),
    whole("a stored action", action, facts.actions.slap, facts.actions.flip),
    ...latency.map((ms) => whole("an action's latency", ms, 0, MAX_LATENCY_MS)),
  ];
}
