// Attention over a game's latest steps, as `ers_agents.recall` plays it.

import { InputError, whole } from "./checks.js";
import { add, apply, dot, row, softmax, takeLayer } from "./layers.js";

/** @import {Tensor} from "./layers.js" */

const MAX_WINDOW = 1024;

export class Attention {
  /**
   * @param {Map<string, Tensor>} tensors
   * @param {number} inputs
   */
  constructor(tensors, inputs) {
    const [heads, window] = tensors.get("attention.sizes")?.values ?? [];
    this.heads = whole("its number of heads", heads, 1, MAX_WINDOW);
    this.window = whole("its window", window, 1, MAX_WINDOW);
    this.layer = takeLayer(tensors, "attention", inputs);
    /** The number of outputs of all heads together. */
    this.width = this.layer.bias.length / 3;
    if (!this.width || this.width % this.heads) {
      throw new InputError("its layer attention does not fit its number of heads");
    }
  }

  /** Room for the layer's outputs at each step. A step's place is its age, wrapped round. */
  newPast() {
    return new Float32Array(this.window * 3 * this.width);
  }

  /**
   * @param {Float32Array} inputs
   * @param {Float32Array} past
   * @param {number} age steps since the deal
   */
  find(inputs, past, age) {
    const [now, size] = [age % this.window, this.width / this.heads];
    past.set(apply(this.layer, inputs), now * 3 * this.width);
    const steps = Array.from({ length: Math.min(age + 1, this.window) }, (_, step) => step);
    const found = new Float32Array(this.width);
    for (let head = 0; head < this.heads; head++) {
      /** @type {(part: number) => Float32Array[]} */
      const all = (part) => steps.map((n) => row(past, 3 * (n * this.heads + head) + part, size));
      const [queries, keys, values] = [0, 1, 2].map(all);
      const scores = Float32Array.from(keys, (key) => dot(key, queries[now]) / Math.sqrt(size));
      for (const [step, share] of softmax(scores).entries()) {
        add(row(found, head, size), values[step], share);
      }
    }
    return found;
  }
}
