// A trained actor, as `ers_agents.network` and `ers_agents.recall` play it.

import { Attention } from "./attention.js";
import { CardMemory } from "./card_memory.js";
import { InputError } from "./checks.js";
import { call, facts, ndarray } from "./kernel.js";
import { apply, sigmoid, takeLayer } from "./layers.js";

/** @import {Layer, Tensor} from "./layers.js" */
/** @typedef {ReturnType<Network["newMind"]>} Mind what one seat keeps during a game */

/** @type {Record<string, (value: number) => number>} */
export const ACTIVATIONS = { tanh: Math.tanh, relu: (value) => Math.max(value, 0) };

export class Network {
  /**
   * @param {Map<string, Tensor>} tensors
   * @param {{level: string, activation: string, sample: boolean, decide: "tick" | "event",
   *   kind: string, core?: string}} about
   */
  constructor(tensors, about) {
    this.about = about;
    const counts = about.kind === "counting";
    this.cardMemory = counts ? new CardMemory(tensors) : null;
    const inputs = facts.widths[counts ? "memory" : about.level];
    this.bounds = tensors.get("bounds");
    if (this.bounds && `${this.bounds.shape}` !== `2,${inputs}`) {
      throw new InputError(`its bounds are not those of ${inputs} inputs`);
    }
    this.embed = about.kind === "recurrent" ? takeLayer(tensors, "embed", inputs) : null;
    const embedded = this.embed?.bias.length ?? 0;
    const recurs = this.embed ? about.core === "lstm" : tensors.has("lstm.weight");
    this.units = recurs ? Math.floor((tensors.get("lstm.weight")?.shape[1] ?? 0) / 4) : 0;
    const lstmInputs = (embedded || inputs) + this.units;
    this.lstm = recurs ? takeLayer(tensors, "lstm", lstmInputs, 4 * this.units) : null;
    const stacked = Math.floor((tensors.get("dense.0.weight")?.shape[0] ?? 0) / inputs);
    this.stackWidth = inputs * (about.kind === "stacking" ? Math.max(1, stacked) : 1);
    let width = recurs || this.embed ? embedded + this.units : this.stackWidth;
    const attends = this.embed && tensors.has("attention.weight");
    this.attention = attends ? new Attention(tensors, width) : null;
    width += this.attention?.width ?? 0;
    /** @type {Layer[]} */
    this.layers = [];
    while (tensors.has(`dense.${this.layers.length}.weight`)) {
      const layer = takeLayer(tensors, `dense.${this.layers.length}`, width);
      this.layers.push(layer);
      width = layer.bias.length;
    }
    const allowed = about.decide === "tick" ? [2, 3] : [facts.plans, 2 * facts.plans];
    if (!this.layers.length || !allowed.includes(width)) {
      throw new InputError(`its last layer must have ${allowed.join(" or ")} outputs`);
    }
    const layers = [...this.layers, this.lstm, this.embed].filter(Boolean);
    const others = (this.bounds ? 1 : 0) + (attends ? 3 : 0) + (this.cardMemory?.tensorCount ?? 0);
    if (tensors.size > 2 * layers.length + others) {
      throw new InputError("it has layers that this page does not know");
    }
  }

  /** @param {bigint} seed */
  newMind(seed) {
    return {
      stream: BigUint64Array.of(seed),
      output: new Float32Array(this.units),
      cell: new Float32Array(this.units),
      latest: new Float32Array(this.stackWidth),
      past: this.attention?.newPast() ?? new Float32Array(0),
      steps: new Uint32Array(1), // since the deal
      cards: this.cardMemory?.newState(),
    };
  }

  /**
   * Choose an action or a plan, as the fields to set in the kernel's record of this seat.
   * @param {Float32Array} observation
   * @param {Mind} mind
   * @returns {Record<string, number>}
   */
  choose(observation, mind) {
    const logits = this.#logits(observation, mind);
    if (!logits.every(Number.isFinite)) {
      throw new InputError("a network's sums are not finite: its weights are too large");
    }
    if (this.about.decide === "tick") return { action: this.#pick(logits, mind) };
    const [slaps, flips] = [logits.subarray(0, facts.plans), logits.subarray(facts.plans)];
    const slapAt = this.#pick(slaps, mind);
    return { slap_at: slapAt, flip_from: flips.length ? this.#pick(flips, mind) : 0 };
  }

  /**
   * @param {Float32Array} observation
   * @param {Mind} mind
   */
  #logits(observation, mind) {
    let values = (mind.cards && this.cardMemory?.complete(observation, mind.cards)) ?? observation;
    if (this.bounds) {
      const ends = this.bounds.values;
      values = values.map((x, n) => Math.min(Math.max(x, ends[n]), ends[ends.length / 2 + n]));
    }
    values = this.#recall(values, mind);
    for (const [depth, layer] of this.layers.entries()) {
      values = apply(layer, depth ? values.map(ACTIVATIONS[this.about.activation]) : values);
    }
    return values;
  }

  /**
   * What the dense layers take: an LSTM's output, or the latest few observations.
   * @param {Float32Array} observation
   * @param {Mind} mind
   */
  #recall(observation, mind) {
    if (!this.embed) {
      if (this.lstm) return remember(this.lstm, observation, mind);
      mind.latest.copyWithin(observation.length, 0).set(observation);
      return mind.latest;
    }
    const embedded = apply(this.embed, observation).map(ACTIVATIONS[this.about.activation]);
    const age = mind.steps[0]++;
    if (age && this.lstm) remember(this.lstm, embedded, mind); // a game's first step shows no card
    const both = Float32Array.from([...embedded, ...mind.output]);
    return Float32Array.from([...both, ...(this.attention?.find(both, mind.past, age) ?? [])]);
  }

  /**
   * @param {Float32Array} logits
   * @param {Mind} mind
   */
  #pick(logits, mind) {
    const best = Math.max(...logits);
    if (!this.about.sample) return Math.max(0, logits.indexOf(best));
    const odds = logits.map((logit) => Math.exp(logit - best));
    for (let n = 1; n < odds.length; n++) odds[n] += odds[n - 1];
    const draw = new Float64Array(1);
    call("draw_uniforms", ndarray(mind.stream), ndarray(draw));
    return odds.slice(0, -1).filter((sum) => sum <= draw[0] * odds[odds.length - 1]).length;
  }
}

/**
 * One step of an LSTM, with gates in PyTorch's order.
 * @param {Layer} lstm
 * @param {Float32Array} inputs
 * @param {Mind} mind
 */
function remember(lstm, inputs, { output, cell }) {
  const gates = apply(lstm, Float32Array.from([...inputs, ...output]));
  for (let n = 0; n < cell.length; n++) {
    const [write, keep, candidate, show] = [0, 1, 2, 3].map((k) => gates[k * cell.length + n]);
    cell[n] = sigmoid(keep) * cell[n] + sigmoid(write) * Math.tanh(candidate);
    output[n] = sigmoid(show) * Math.tanh(cell[n]);
  }
  return output;
}
