// The table of a lesson: a real game with given cards, whose clock waits for the learner.

import { Game, PERSON } from "../engine/game.js";
import { Match } from "../engine/match.js";
import { parseOptions } from "../engine/options.js";
import { LINGER_MS, patternTag } from "../picture/picture.js";
import { setText } from "./dom.js";
import { present } from "./stage.js";

/** @import {Baseline} from "../engine/game.js" */

export const GAP_MS = 800;
const NAMES = ["You", "Coach"];

export class Coach {
  /** @type {{holds: () => boolean, resolve: (value?: unknown) => void} | undefined} */
  #awaited;
  /** @type {((stamp: number) => void) | undefined} */
  #onPress;
  #timing = false;

  /**
   * @param {string[]} hands the learner's cards and the coach's, top first
   * @param {{first?: number, rival: Baseline, latencyMs?: number, gapMs?: number}} how
   */
  constructor(hands, { first = PERSON, rival, latencyMs = 0, gapMs = GAP_MS }) {
    const options = parseOptions({ num_players: 2, flip_ms: gapMs, latency_ms: [0, latencyMs] });
    this.gapMs = gapMs;
    this.match = new Match(new Game({ options, seed: 0n, hands, first }, NAMES, [rival]));
    this.match.limitMs = 0;
  }

  get snapshot() {
    return this.match.game.timeline.last;
  }

  /** @param {string} words */
  say(words) {
    setText("advice", words);
  }

  /**
   * Let the game run until so many more cards have turned, or the pile has been taken.
   * @param {number} moves
   */
  turn(moves) {
    return this.runTo(this.snapshot.gapStartMs + moves * this.gapMs);
  }

  /** @param {number} ms */
  runTo(ms) {
    this.match.limitMs = ms;
    return this.#until(() => this.match.nowMs >= ms);
  }

  /** Wait for the space bar or a touch, which does nothing at the table. */
  go() {
    return new Promise((resolve) => {
      this.#onPress = (stamp) => {
        this.#onPress = undefined;
        resolve(stamp);
      };
    });
  }

  /** Wait for a slap, and let it be seen, up to the next card. */
  async slap() {
    this.match.press(await this.go());
    await this.runTo(this.match.nowMs + this.match.tickMs);
  }

  /** Let a hand go home and a pile be swept away, without another card. */
  async settle() {
    this.match.frozen = true;
    await this.runTo(this.match.nowMs + LINGER_MS);
  }

  /** Count down to the next card in real time. Says whose hand landed first, and how. */
  async race() {
    const cardMs = this.snapshot.gapStartMs + this.gapMs;
    const landed = () => this.snapshot.hands.find((hand) => hand.outcome);
    this.#onPress = (stamp) => this.match.press(stamp);
    [this.#timing, this.match.limitMs] = [true, Number.POSITIVE_INFINITY];
    await this.#until(() => Boolean(landed()));
    [this.#timing, this.#onPress] = [false, undefined];
    const { seat, outcome, stopMs } = landed() ?? {};
    return { won: seat === PERSON && outcome === "won", afterMs: Number(stopMs) - cardMs };
  }

  /** @param {number} stamp */
  press(stamp) {
    this.#onPress?.(stamp);
  }

  /** @param {number} stamp */
  frame(stamp) {
    this.match.advance(stamp);
    const { game, nowMs, pendingMs } = this.match;
    const { patterns, gapStartMs } = this.snapshot;
    const counting = this.#timing && !patterns.length;
    present({
      ...{ timeline: game.timeline, names: NAMES, nowMs, playing: true, pendingMs },
      notice: patterns.length ? patternTag(patterns) : undefined,
      countdown: counting ? Math.max(0, 1 - (nowMs - gapStartMs) / this.gapMs) : undefined,
    });
    if (this.#awaited?.holds()) {
      this.#awaited.resolve();
      this.#awaited = undefined;
    }
  }

  /** @param {() => boolean} holds */
  #until(holds) {
    return new Promise((resolve) => {
      this.#awaited = { holds, resolve };
    });
  }
}
