// The memory for cards of `ers_agents.card_memory`, and the estimates of `ers_agents.counting`.

import { InputError } from "./checks.js";
import { facts } from "./kernel.js";
import { add, apply, dot, row, sigmoid, softmax, takeLayer } from "./layers.js";

/** @import {Tensor} from "./layers.js" */
/** @typedef {ReturnType<CardMemory["newState"]>} State */
/** @typedef {(field: string) => number[]} Seen an observation's fields, in whole units */

const [RANKS, DEPTH, WAVES, JUDGE_UNITS] = [14, 4, 40, 192];
const [JACK, JOKER, UNKNOWN] = [9, 13, RANKS];
const WIDTH = 2 * WAVES; // the phasors' real parts, then their imaginary parts
const SHAPES = {
  "shared.gates": [4, 3],
  "seat.gates": [7, 4],
  "seat.amounts": [5, 5],
  "seat.depth": [5],
  read: [WAVES],
  unknown: [1],
  tally: [WIDTH],
};

export class CardMemory {
  /** @param {Map<string, Tensor>} tensors */
  constructor(tensors) {
    /** @type {Record<string, Float32Array>} */
    this.weights = {};
    const shapes = { ...SHAPES, ...(tensors.has("memory.sure") ? { sure: [1] } : {}) };
    for (const [name, shape] of Object.entries(shapes)) {
      const tensor = tensors.get(`memory.${name}`);
      if (!tensor || `${tensor.shape}` !== `${shape}`) {
        throw new InputError(`its card memory needs a tensor memory.${name} of shape ${shape}`);
      }
      this.weights[name] = tensor.values;
    }
    const { start, stop } = facts.fields.patterns;
    this.judge = [
      takeLayer(tensors, "judge.0", DEPTH * RANKS, JUDGE_UNITS),
      takeLayer(tensors, "judge.1", JUDGE_UNITS, (stop - start) * RANKS),
    ];
    this.tensorCount = Object.keys(shapes).length + 2 * this.judge.length;
  }

  newState() {
    return {
      shared: new Float32Array(RANKS * WIDTH),
      stores: new Float32Array(facts.maxSeats * RANKS * WIDTH),
      beliefs: new Float32Array(facts.maxSeats * DEPTH * (RANKS + 1)).fill(1 / (RANKS + 1)),
      counts: new Float32Array(facts.maxSeats + 2), // face up, burnt, and in each hand
      completed: new Float32Array(facts.widths.memory),
    };
  }

  /**
   * The observation, with estimates of the fields that its level lacks.
   * @param {Float32Array} observation
   * @param {State} state
   */
  complete(observation, state) {
    /** @type {Seen} */
    const seen = (field) => {
      const { start, stop, scale } = facts.fields[field];
      return Array.from(observation.subarray(start, stop), (value) => Math.round(value / scale));
    };
    const counts = [...seen("pile_count"), ...seen("burnt_count"), ...seen("card_counts")];
    if (counts.some((count, n) => count !== state.counts[n])) {
      this.#takeIn(seen, counts, state);
      state.counts.set(counts);
      for (const [field, values] of Object.entries(this.#estimate(seen, state))) {
        state.completed.set(values, facts.fields[field].start);
      }
    }
    state.completed.set(observation);
    return state.completed;
  }

  /**
   * Update every store from the old state, and read each seat's.
   * @param {Seen} seen
   * @param {number[]} counts
   * @param {State} state
   */
  #takeIn(seen, counts, state) {
    const { weights } = this;
    const [pile, burnt, ...hands] = counts.map((count, n) => count - state.counts[n]);
    const common = [pile > 0, pile < 0, burnt > 0, true].map(Number);
    const passedOn = new Float32Array(RANKS * WIDTH);
    for (let seat = 0; seat < seen("num_players")[0]; seat++) {
      const own = [seen("landed")[seat] > 0, hands[seat] > 0, hands[seat] < 0].map(Number);
      const [keep, takeIn, move, passOn] = times([...own, ...common], weights["seat.gates"]);
      const sizes = [hands[seat], counts[2 + seat], counts[0], counts[1], 1];
      const amounts = times(sizes, weights["seat.amounts"]);
      const store = row(state.stores, seat, RANKS * WIDTH);
      turn(store, sigmoid(keep), sigmoid(move) * amounts[0]);
      add(store, state.shared, sigmoid(takeIn));
      for (let depth = 0; depth < DEPTH; depth++) {
        const deep = amounts.map((amount, n) => amount + depth * weights["seat.depth"][n]);
        const belief = row(state.beliefs, seat * DEPTH + depth, RANKS + 1);
        const passed = wave(sigmoid(passOn + deep[4]), deep[3]);
        const gain = Math.exp(Math.min(5, Math.max(-5, deep[2] / 5)));
        const reader = wave(gain, deep[1]).map((x, n) => x * Math.exp(weights.read[n % WAVES]));
        for (let rank = 0; rank < RANKS; rank++) {
          add(row(passedOn, rank, WIDTH), passed, belief[rank]);
          belief[rank] = dot(reader, row(store, rank, WIDTH));
        }
        belief[UNKNOWN] = weights.unknown[0];
        belief.set(softmax(belief));
      }
    }
    const [keep, takeIn, move] = times(common, weights["shared.gates"]);
    turn(state.shared, sigmoid(keep), move / 3);
    const top = seen("top_cards").slice(0, RANKS).indexOf(1);
    if (top >= 0) add(row(state.shared, top, WIDTH), wave(1, 0), sigmoid(takeIn));
    add(state.shared, passedOn, 1);
  }

  /**
   * @param {Seen} seen
   * @param {State} state
   */
  #estimate(seen, { beliefs, shared }) {
    const flipper = seen("flip_owner").indexOf(1);
    const next = this.#belief(beliefs, flipper * DEPTH).map(
      (p) => p * (1 - seen("collect_next")[0]),
    );
    const known = next.subarray(0, UNKNOWN);
    const chances = seen("chances");
    const tally = (/** @type {number} */ n) =>
      dot(row(shared, JACK + n, WIDTH), this.weights.tally);
    return {
      slappable: [dot(this.#wanted(seen, 1), seen("top_cards"))],
      next_chance: [
        dot(
          this.#wanted(seen, 0),
          known.map((p) => p + next[UNKNOWN] / RANKS),
        ),
      ],
      next_known: [known.reduce((a, b) => a + b)],
      pile_letters: chances.map((count, letter) => (count ? tally(letter) : 0)),
      own_letters: Array.from({ length: DEPTH }, (_, depth) =>
        dot(chances, this.#belief(beliefs, depth).subarray(JACK, JOKER)),
      ),
    };
  }

  /**
   * One card's belief. With a threshold, the card is either known or unknown.
   * @param {Float32Array} beliefs
   * @param {number} card
   */
  #belief(beliefs, card) {
    const belief = row(beliefs, card, RANKS + 1);
    if (!this.weights.sure) return belief;
    const sure = belief.map((p, rank) => Number(rank < UNKNOWN && p > this.weights.sure[0]));
    sure[UNKNOWN] = Number(!sure.includes(1));
    return sure;
  }

  /**
   * For each rank, the judge's chance that it makes a pattern on the pile less its top `depth` cards.
   * @param {Seen} seen
   * @param {number} depth
   */
  #wanted(seen, depth) {
    const cards = seen("top_cards").slice(depth * RANKS, (depth + DEPTH - 1) * RANKS);
    const isEmpty = !cards.slice(0, RANKS).includes(1);
    const pile = Float32Array.from([...cards, ...seen("first_card").map((x) => (isEmpty ? 0 : x))]);
    const hidden = apply(this.judge[0], pile).map((x) => Math.max(x, 0));
    const [chances, enabled] = [apply(this.judge[1], hidden).map(sigmoid), seen("patterns")];
    return Array.from({ length: RANKS }, (_, rank) =>
      Math.max(...enabled.map((on, pattern) => on * chances[pattern * RANKS + rank])),
    );
  }
}

/** @type {(inputs: number[], weight: Float32Array) => Float32Array} */
const times = (inputs, weight) =>
  apply(
    { weight, bias: new Float32Array(weight.length / inputs.length) },
    Float32Array.from(inputs),
  );

/**
 * The phasors of one card at `place`.
 * @param {number} size
 * @param {number} place
 */
function wave(size, place) {
  return Float32Array.from({ length: WIDTH }, (_, n) => {
    const angle = (place * ((n % WAVES) + 0.5) * Math.PI) / WAVES;
    return size * (n < WAVES ? Math.cos(angle) : Math.sin(angle));
  });
}

/**
 * Scale a store by `size`, and move its contents along by `places`.
 * @param {Float32Array} store
 * @param {number} size
 * @param {number} places
 */
function turn(store, size, places) {
  const by = wave(size, places);
  for (let rank = 0; rank < RANKS; rank++) {
    const parts = row(store, rank, WIDTH);
    for (let n = 0; n < WAVES; n++) {
      const [real, imaginary] = [parts[n], parts[WAVES + n]];
      parts[n] = real * by[n] - imaginary * by[WAVES + n];
      parts[WAVES + n] = imaginary * by[n] + real * by[WAVES + n];
    }
  }
}
