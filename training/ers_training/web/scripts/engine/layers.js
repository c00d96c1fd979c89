// Dense layers, taken from a file's tensors, and the sums that networks share.

import { InputError } from "./checks.js";

/** @typedef {{shape: number[], values: Float32Array}} Tensor */
/** @typedef {{weight: Float32Array, bias: Float32Array}} Layer */

/**
 * @param {Map<string, Tensor>} tensors
 * @param {string} name
 * @param {number} inputs
 * @param {number} [outputs]
 * @returns {Layer}
 */
export function takeLayer(tensors, name, inputs, outputs) {
  const [weight, bias] = [tensors.get(`${name}.weight`), tensors.get(`${name}.bias`)];
  const fits = weight && bias && `${weight.shape}` === `${inputs},${outputs ?? bias.values.length}`;
  if (!fits || `${bias.shape}` !== `${weight.shape[1]}`) {
    throw new InputError(`its layer ${name} does not take ${inputs} inputs`);
  }
  return { weight: weight.values, bias: bias.values };
}

/**
 * @param {Layer} layer
 * @param {Float32Array} inputs
 */
export function apply({ weight, bias }, inputs) {
  const sums = Float64Array.from(bias);
  for (let row = 0; row < inputs.length; row++) {
    if (inputs[row] === 0) continue;
    for (let n = 0; n < sums.length; n++) sums[n] += inputs[row] * weight[row * sums.length + n];
  }
  return Float32Array.from(sums);
}

/** @param {number} value */
export function sigmoid(value) {
  return (Math.tanh(value / 2) + 1) / 2;
}

/** @param {Float32Array} scores */
export function softmax(scores) {
  const best = Math.max(...scores);
  const odds = scores.map((score) => Math.exp(score - best));
  const total = odds.reduce((a, b) => a + b);
  return odds.map((each) => each / total);
}

/** @type {(values: Float32Array, index: number, length: number) => Float32Array} */
export const row = (values, index, length) => values.subarray(index * length, (index + 1) * length);

/** @type {(a: ArrayLike<number>, b: ArrayLike<number>) => number} */
export const dot = (a, b) => Array.from(a).reduce((sum, value, n) => sum + value * b[n], 0);

/** @type {(sums: Float32Array, values: Float32Array, factor: number) => void} */
export const add = (sums, values, factor) => {
  for (let n = 0; n < sums.length; n++) sums[n] += factor * values[n];
};
