// A go/no-go task: cards turn one by one, and only a pattern calls for a press.

import { facts } from "./kernel.js";
import { parseOptions } from "./options.js";
import { FASTEST_MS, SLOWEST_MS } from "./presses.js";
import { freshSeed } from "./seeds.js";
import { takeSnapshot } from "./snapshot.js";
import { DRAWN, Table } from "./table.js";

/** @typedef {{times: number[], missed: number, falseAlarms: number}} Scores */
/** @typedef {{pile: number[], go: boolean, lastsMs: number}} Trial */

export const ROUND = 100; // times
const RANKS = 4; // with so few, about one card in three makes a pattern
const FEEDBACK_MS = 350;
const LEAD_MS = 1200;
const STALL_MS = 250;

/**
 * The piles of games in which nobody slaps. The kernel deals, times and judges them.
 * @returns {Generator<Trial, never>}
 */
function* trials() {
  for (;;) {
    const ranks = facts.ranks.slice(0, 9);
    while (ranks.length > RANKS) ranks.splice(Math.floor(Math.random() * ranks.length), 1);
    const options = parseOptions({ num_players: 2, ranks });
    const table = new Table({ options, seed: freshSeed(), hands: null, first: null });
    while (!table.record.get("collect_next")) {
      for (const chair of table.chairs.items) chair.set({ due: false });
      table.runTick([DRAWN, DRAWN]);
      if (table.record.get("age") > 0) continue;
      const { pile, patterns } = takeSnapshot(table);
      yield { pile, go: patterns.length > 0, lastsMs: table.record.get("gap") * options.tick_ms };
    }
  }
}

/** Times called `stamp` are the browser's. A card's time is that of the frame which draws it. */
export class Drill {
  #trials = trials();
  #shownAt = Number.NaN;
  #nextAt = Number.NaN;
  #lastFrame = Number.NaN;
  #answered = true;

  /**
   * @param {Scores} scores to be added to
   * @param {() => void} changed
   */
  constructor(scores, changed) {
    this.scores = scores;
    this.changed = changed;
    this.goal = (Math.floor(scores.times.length / ROUND) + 1) * ROUND;
    /** @type {Trial} */
    this.trial = { pile: [], go: false, lastsMs: LEAD_MS };
    this.remark = { text: "Get ready", good: true };
    this.done = false;
  }

  /** @param {number} stamp */
  advance(stamp) {
    const stalled = !(stamp - this.#lastFrame <= STALL_MS);
    this.#lastFrame = stamp;
    // A card that the screen may have shown late gives no time.
    if (stalled) [this.#answered, this.#nextAt] = [true, stamp + this.trial.lastsMs];
    if (stamp < this.#nextAt) return;
    if (this.trial.go && !this.#answered) {
      this.scores.missed += 1;
      this.#answer(stamp + FEEDBACK_MS, "missed", false);
    } else if (this.scores.times.length >= this.goal) {
      this.done = true;
    } else {
      this.trial = this.#trials.next().value;
      [this.#shownAt, this.#answered, this.remark.text] = [stamp, false, ""];
      this.#nextAt = stamp + (this.trial.go ? SLOWEST_MS : this.trial.lastsMs);
    }
  }

  /** @param {number} stamp */
  press(stamp) {
    if (this.#answered) return;
    const ms = Math.round(stamp - this.#shownAt);
    if (!this.trial.go || ms < FASTEST_MS) {
      this.scores.falseAlarms += 1;
      this.#answer(stamp + FEEDBACK_MS, ms < FASTEST_MS ? "too soon" : "no pattern", false);
    } else if (ms <= SLOWEST_MS) {
      this.scores.times.push(ms);
      this.#answer(stamp, `${ms} ms`, true);
    }
  }

  /**
   * @param {number} stamp
   * @param {string} text
   * @param {boolean} good
   */
  #answer(stamp, text, good) {
    [this.#answered, this.#nextAt, this.remark] = [true, stamp + FEEDBACK_MS, { text, good }];
    this.changed();
  }
}
