// A go/no-go task: cards turn one by one, and only a pattern calls for a press.

import { facts } from "./kernel.js";
import { MAX_LATENCY_MS, parseOptions } from "./options.js";
import { FASTEST_MS, SLOWEST_MS } from "./presses.js";
import { freshSeed } from "./seeds.js";
import { takeSnapshot } from "./snapshot.js";
import { datePress, STALL_MS } from "./stamps.js";
import { DRAWN, Table } from "./table.js";

/** @import {Baseline} from "./game.js" */
/** @typedef {"pattern" | "near_miss" | "other" | "unknown"} Stimulus */
/** @typedef {[stimulus: Stimulus, slapped: number, reactionMs?: number]} Answer to one card */
/** @typedef {{pile: number[], stimulus: Stimulus, lastsMs: number}} Trial */

const RANKS = 4; // with so few, about one card in three makes a pattern
const FEEDBACK_MS = 350;
const LEAD_MS = 1200;
const AWAY_AFTER = 4; // patterns in a row without any press

/**
 * The piles of games in which no hand lands. The kernel deals, times and judges them.
 * @param {Baseline} fooled a `sloppy` that goes for every near miss, and so tells which they are
 * @returns {Generator<Trial, never>}
 */
function* trials(fooled) {
  for (;;) {
    const ranks = facts.ranks.slice(0, 9);
    while (ranks.length > RANKS) ranks.splice(Math.floor(Math.random() * ranks.length), 1);
    const options = parseOptions({ num_players: 2, ranks, latency_ms: MAX_LATENCY_MS });
    const table = new Table({ options, seed: freshSeed(), hands: null, first: null });
    const [idle, judge] = table.chairs.items;
    judge.set({ ...fooled, chooses: facts.chooses.rule });
    for (let last = false; !last; ) {
      idle.set({ due: false });
      table.runTick([DRAWN, DRAWN]);
      if (table.record.get("age") !== 1 || !table.record.get("pile_count")) continue;
      const { pile, patterns, collectNext } = takeSnapshot(table);
      const stimulus = patterns.length ? "pattern" : judge.get("tempted") ? "near_miss" : "other";
      yield { pile, stimulus, lastsMs: table.record.get("gap") * options.tick_ms };
      last = collectNext;
    }
  }
}

/** One run of the drill. A reaction is timed from the frame that first draws its card. */
export class Drill {
  #trials;
  #shownAt = Number.NaN;
  #nextAt = Number.NaN;
  #lastFrame = Number.NaN;
  #answered = true;
  /** @type {Answer[]} the cards since the last press, which count once someone is known to be there */
  #unslapped = [];

  /**
   * @param {number} wanted how many times to take
   * @param {Baseline} fooled
   * @param {(answers: Answer[]) => void} keep
   */
  constructor(wanted, fooled, keep) {
    this.#trials = trials(fooled);
    this.wanted = wanted;
    this.keep = keep;
    /** @type {Trial} */
    this.trial = { pile: [], stimulus: "other", lastsMs: LEAD_MS };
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
    if (!this.#answered) this.#unslapped.push([this.trial.stimulus, 0]);
    const missed = this.#unslapped.filter(([stimulus]) => stimulus === "pattern").length;
    if (!this.wanted || missed >= AWAY_AFTER) {
      [this.done, this.#unslapped] = [true, []];
    } else if (this.trial.stimulus === "pattern" && !this.#answered) {
      this.#remark(stamp + FEEDBACK_MS, "missed", false);
    } else {
      this.trial = this.#trials.next().value;
      [this.#shownAt, this.#answered, this.remark.text] = [stamp, false, ""];
      this.#nextAt = stamp + (this.trial.stimulus === "pattern" ? SLOWEST_MS : this.trial.lastsMs);
    }
  }

  /** @param {number} eventStamp */
  press(eventStamp) {
    const stamp = datePress(eventStamp, this.#lastFrame);
    const [ms, { stimulus }] = [Math.round(stamp - this.#shownAt), this.trial];
    if (this.#answered || ms > SLOWEST_MS) return;
    if (stimulus === "pattern" && ms >= FASTEST_MS) {
      this.wanted -= 1;
      this.#remark(stamp, `${ms} ms`, true);
      this.flush([stimulus, 1, ms]);
    } else {
      this.#remark(stamp + FEEDBACK_MS, stimulus === "pattern" ? "too soon" : "no pattern", false);
      this.flush([stimulus, 1]);
    }
  }

  /**
   * Hand over the answers so far.
   * @param {Answer[]} last
   */
  flush(...last) {
    this.keep([...this.#unslapped.splice(0), ...last]);
  }

  /**
   * @param {number} stamp
   * @param {string} text
   * @param {boolean} good
   */
  #remark(stamp, text, good) {
    [this.#answered, this.#nextAt, this.remark] = [true, stamp + FEEDBACK_MS, { text, good }];
  }
}
