// One table's arrays, and the one place that hands them to the kernel: see `ers_env.engine.tables`.

import { parseHands } from "./cards.js";
import { call, facts, ndarray } from "./kernel.js";
import { Records } from "./records.js";
import { delays, encodeLatencies, makeRulebook, sightTicks } from "./rulebook.js";

/** @import {Hands} from "./cards.js" */
/** @import {NdArray} from "./kernel.js" */
/** @import {Options} from "./options.js" */
/** @typedef {{options: Options, seed: bigint, hands: Hands | null, first: number | null}} Deal */

export const NOBODY = -1;
export const DRAWN = -1; // the latency of a hand that the table draws

export class Table {
  /**
   * Deals. Every chair starts as one that is given an action at each tick.
   * @param {Deal} deal
   */
  constructor(deal) {
    const { options } = deal;
    const seats = options.num_players;
    const width = facts.widths.memory;
    const behind = delays(options);
    const ringTicks = Math.max(0, ...behind) + 1;
    this.options = options;
    this.rulebook = makeRulebook(options);
    const { latencies, quantiles } = encodeLatencies(options);
    this.quantiles = quantiles;
    this.tables = new Records(facts.records.table, [1]);
    this.record = this.tables.items[0];
    this.chairs = new Records(facts.records.chair, [1, seats]);
    this.rivalViews = ndarray(new Float32Array(seats * width), [1, seats, width]);
    this.echoes = new Records(facts.records.table, [1, behind.length]);
    this.ring = ndarray(new BigInt64Array(ringTicks * 2 * seats), [1, ringTicks, 2, seats]);
    this.scratch = new Records(facts.records.table, [1]); // the kernel plays its lines on this
    this.noTallies = new Records(facts.records.tally, [0]);
    for (const chair of this.chairs.items) chair.set({ chooses: facts.chooses.tick });
    this.#deal(deal, latencies);
    this.#dealEchoes(behind);
  }

  get tick() {
    return this.record.get("tick");
  }

  get over() {
    return this.record.get("over") !== 0;
  }

  /** The arrays that a tick can change. */
  get arrays() {
    return [this.tables, this.chairs, this.rivalViews, this.echoes, this.ring].map(
      ({ data }) => data,
    );
  }

  /**
   * Run a tick, once no chair is due, and say what each seat did in it.
   * @param {number[]} latencies of each seat's hand, if it sends one
   */
  runTick(latencies) {
    const shape = [1, this.options.num_players];
    const actions = new BigInt64Array(shape[1]);
    const rewards = ndarray(new Float64Array(shape[1]), shape);
    const noViews = ndarray(new Float32Array(0), [1, 0, facts.widths.memory]);
    call(
      "play_tables",
      ...[this.tables, this.chairs, this.rivalViews, ndarray(actions, shape)],
      ...[ndarray(BigInt64Array.from(latencies, BigInt), shape), rewards, noViews, this.noTallies],
      ...[this.echoes, this.ring, false, 1, this.quantiles, this.rulebook],
    );
    return Array.from(actions, Number);
  }

  /**
   * @param {number} seat
   * @param {string} level
   */
  observe(seat, level) {
    const view = new Float32Array(facts.widths[level]);
    const seen = [
      this.tables,
      int64([seat]),
      ndarray(view, [1, view.length]),
      this.echoes,
      this.ring,
    ];
    call("observe_seats", ...seen, this.rulebook);
    if (view.length > facts.widths.memory) {
      call("observe_ahead", ...seen, false, this.scratch, this.rulebook);
    }
    return view;
  }

  /**
   * @param {Deal} deal
   * @param {NdArray} latencies
   */
  #deal({ options, seed, hands, first }, latencies) {
    const cards = hands ? parseHands(hands, options.num_players) : [];
    const given = cards.flatMap((hand, seat) => hand.flatMap((card) => [seat, card]));
    call(
      "deal_tables",
      ...[this.tables, int64([0]), int64([seed]), int64(given, [given.length / 2, 2])],
      ...[first ?? (hands ? 0 : NOBODY), latencies, this.rulebook],
    );
  }

  /**
   * A seat that sees late watches a copy of the table, and is told of a longer latency.
   * @param {number[]} behind
   */
  #dealEchoes(behind) {
    for (const [seat, ticks] of sightTicks(this.options).entries()) {
      this.record.item("seats", seat).set({ echo: behind.indexOf(ticks) + 1 });
    }
    for (const [index, echo] of this.echoes.items.entries()) {
      this.echoes.data.set(this.tables.data, echo.start);
      for (let number = 0; number < facts.maxSeats; number++) {
        const seat = echo.item("seats", number);
        const [mu, , tau] = seat.list("latency", 3);
        const meanMs = Math.min(mu + tau + behind[index] * this.options.tick_ms, facts.longestMs);
        seat.set({ mean_seconds: meanMs * facts.fields.latency_mean.scale });
      }
    }
  }
}

/** @param {(number | bigint)[]} values */
function int64(values, shape = [values.length]) {
  return ndarray(BigInt64Array.from(values, BigInt), shape);
}
