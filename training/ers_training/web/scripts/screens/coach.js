// The table of a lesson: a real game with given cards, whose clock waits for the learner.

import { Game, PERSON } from "../engine/game.js";
import { facts } from "../engine/kernel.js";
import { Match } from "../engine/match.js";
import { MAX_LATENCY_MS, parseOptions } from "../engine/options.js";
import { LINGER_MS, patternTag } from "../picture/picture.js";
import { byId, setText } from "./dom.js";
import { soundPress } from "./sound.js";
import { holdControls, present } from "./stage.js";

/** @import {Baseline} from "../engine/game.js" */
/** @import {Options} from "../engine/options.js" */
/** @typedef {"next" | "slap" | "flip"} Answer */

const NAMES = ["You", "Coach"];
const TICK_MS = 100;

export class Coach {
  /** @type {{holds: () => boolean, resolve: (value?: unknown) => void} | undefined} */
  #awaited;
  /** @type {{answer: Answer, take: (stamp: number) => void} | undefined} */
  #asked;
  #racing = false;

  /**
   * @param {Options} table whose rules hold, for two seats and at a lesson's pace
   * @param {string[][]} hands the learner's cards and the coach's, top first
   * @param {{first?: number, rival: Baseline, latencyMs?: number, gapMs?: number, flip?: string}} how
   */
  constructor(table, hands, { first = PERSON, rival, latencyMs = 0, gapMs = 800, flip = "auto" }) {
    const options = parseOptions({
      ...{ ...table, num_players: 2, latency_ms: [0, latencyMs], sight_ms: 0 },
      ...{ tick_ms: TICK_MS, max_cycles: undefined, flip },
      flip_ms: flip === "auto" ? gapMs : [TICK_MS, MAX_LATENCY_MS],
    });
    const spares = Array(Math.min(16, 5 + table.burn)).fill(table.ranks[0]); // never turned
    const deal = { options, seed: 0n, hands: hands.map((hand) => [...hand, ...spares]), first };
    this.gapMs = gapMs;
    this.match = new Match(new Game(deal, NAMES, [rival]));
    this.match.limitMs = 0;
    this.#say("");
  }

  get snapshot() {
    return this.match.game.timeline.last;
  }

  /**
   * Say something, and wait until it has been read. Hands go home meanwhile, but no card turns.
   * @param {string} words
   */
  async tell(words) {
    const { match } = this;
    const stoppedMs = match.nowMs;
    [match.frozen, match.limitMs] = [true, stoppedMs + LINGER_MS];
    await this.#ask(words, "next");
    match.pause();
    [match.frozen, match.nowMs, match.limitMs] = [false, stoppedMs, stoppedMs];
    this.#say("");
  }

  /** @param {string} words */
  async askToSlap(words) {
    while (!this.match.press(await this.#ask(words, "slap")));
    soundPress();
    await this.#runFor(TICK_MS);
  }

  /** @param {string} words */
  async askToFlip(words) {
    await this.#ask(words, "flip");
    this.match.flip();
    await this.#runFor(TICK_MS);
  }

  /**
   * Let the game run until so many more cards have turned, or the pile has been taken.
   * @param {number} moves
   */
  turn(moves) {
    return this.#runFor(this.snapshot.gapStartMs + moves * this.gapMs - this.match.nowMs);
  }

  /** The coach slaps, whatever lies there. */
  slapFalsely() {
    const chair = this.match.game.table.chairs.items[1];
    chair.set({ chooses: facts.chooses.tick, action: facts.actions.slap, due: false });
    return this.#runFor(TICK_MS);
  }

  /** Count down to the next card in real time. Says whose hand landed first, and how. */
  async race() {
    const { match } = this;
    const cardMs = this.snapshot.gapStartMs + this.gapMs;
    const landed = () =>
      match.game.timeline.snapshots.flatMap(({ hands }) => hands).find((hand) => hand.outcome);
    this.#asked = { answer: "slap", take: (stamp) => match.press(stamp) && soundPress() };
    [this.#racing, match.limitMs] = [true, Number.POSITIVE_INFINITY];
    await this.#until(() => Boolean(landed()));
    this.#racing = false;
    const { seat, outcome, stopMs } = landed() ?? {};
    return { won: seat === PERSON && outcome === "won", afterMs: Number(stopMs) - cardMs };
  }

  /**
   * Take the learner's answer. Any other than the one asked for only makes Next pulse.
   * @param {Answer} answer
   */
  answer(answer, stamp = 0) {
    if (this.#asked?.answer === answer) this.#asked.take(stamp);
    else byId("next").animate({ scale: [1, 1.15, 1] }, 300);
  }

  /** @param {number} stamp */
  frame(stamp) {
    this.match.advance(stamp);
    const { game, nowMs, pendingMs } = this.match;
    const { patterns, gapStartMs } = this.snapshot;
    const counting = this.#racing && !patterns.length;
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

  /**
   * @param {string} words
   * @param {Answer} [answer] whose button is shown, if it has one
   */
  #say(words, answer) {
    setText("advice", words);
    for (const id of ["next", "flip"]) byId(id).hidden = id !== answer;
    if (answer === "next") byId("next").focus();
    holdControls();
  }

  /**
   * @param {string} words
   * @param {Answer} answer
   * @returns {Promise<number>} the stamp of a slap
   */
  #ask(words, answer) {
    this.#say(words, answer);
    return new Promise((take) => {
      this.#asked = { answer, take };
    });
  }

  /** @param {number} ms */
  #runFor(ms) {
    this.match.limitMs = this.match.nowMs + ms;
    return this.#until(() => this.match.nowMs >= this.match.limitMs);
  }

  /** @param {() => boolean} holds */
  #until(holds) {
    return new Promise((resolve) => {
      this.#awaited = { holds, resolve };
    });
  }
}
