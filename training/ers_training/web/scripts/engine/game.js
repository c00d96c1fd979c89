// One game between a person and rivals, recorded as a replay, as in `human.live_game`.

import { facts } from "./kernel.js";
import { Network } from "./network.js";
import { policySeed } from "./seeds.js";
import { DRAWN, Table } from "./table.js";
import { Timeline } from "./timeline.js";

/** @import {Replay} from "./replay.js" */
/** @import {Deal} from "./table.js" */
/** @typedef {{rule: number, parameters: number[]}} Baseline one that the kernel plays itself */
/** @typedef {Baseline | Network} Rival */

export const PERSON = 0;

export class Game {
  /**
   * @param {Deal} deal
   * @param {string[]} names
   * @param {Rival[]} rivals for the seats after the person's
   */
  constructor(deal, names, rivals) {
    /** @type {Replay} */
    this.replay = { ...deal, names, ticks: 0, actions: [] };
    this.table = new Table(deal);
    this.timeline = new Timeline(this.table);
    this.table.chairs.items[PERSON].set({ is_callers: true });
    this.thinkers = rivals.flatMap((rival, index) => {
      const seat = index + 1;
      const [chair, seed] = [this.table.chairs.items[seat], policySeed(deal.seed, seat)];
      if (!(rival instanceof Network)) {
        chair.set({ ...rival, chooses: facts.chooses.rule, stream: seed });
        return [];
      }
      chair.set({ chooses: facts.chooses[rival.about.decide], due: true });
      return [{ seat, chair, network: rival, mind: rival.newMind(seed) }];
    });
  }

  /** The end of the last tick that has run. */
  get timeMs() {
    return this.table.tick * this.table.options.tick_ms;
  }

  /** Run one tick, in which the person takes this action with this latency. */
  step(action = facts.actions.wait, latencyMs = DRAWN) {
    const { table, replay } = this;
    table.chairs.items[PERSON].set({ action, due: false });
    for (const { seat, chair, network, mind } of this.thinkers) {
      if (!chair.get("due")) continue;
      chair.set({ ...network.choose(table.observe(seat, network.about.level), mind), due: false });
    }
    const latencies = replay.names.map((_, seat) => (seat === PERSON ? latencyMs : DRAWN));
    for (const [seat, done] of table.runTick(latencies).entries()) {
      const given = latencies[seat] === DRAWN ? [] : [latencies[seat]];
      if (done !== facts.actions.wait) replay.actions.push([replay.ticks, seat, done, ...given]);
    }
    replay.ticks += 1;
    this.timeline.note(table);
  }

  /** A function that takes the game back to this moment. */
  bookmark() {
    const minds = this.thinkers.flatMap(({ mind: { cards, ...own } }) =>
      Object.values({ ...own, ...cards }),
    );
    const arrays = [...this.table.arrays, ...minds].map(({ buffer }) => new Uint8Array(buffer));
    const copies = arrays.map((bytes) => bytes.slice());
    const [ticks, rows] = [this.replay.ticks, this.replay.actions.length];
    return () => {
      for (const [index, bytes] of arrays.entries()) bytes.set(copies[index]);
      this.replay.ticks = ticks;
      this.replay.actions.length = rows;
      this.timeline.forgetAfter(ticks);
    };
  }
}
