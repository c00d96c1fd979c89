// The compiled kernel. It keeps nothing: each call copies its arrays in, and out again.

/**
 * @typedef {{size: number, fields: Record<string, Field>}} RecordType
 * @typedef {{offset: number, size: number, type?: string, fields?: Record<string, Field>}} Field
 * @typedef {{data: ArrayBufferView, shape: number[], itemSize: number}} NdArray
 * @typedef {NdArray | number | boolean} Argument
 */

/**
 * What `ers_training.web.wasm.facts` put into the module.
 * @typedef {object} Facts
 * @property {Record<"table" | "rules" | "chair" | "tally" | "quantiles", RecordType>} records
 * @property {Record<string, {start: number, stop: number, scale: number}>} fields
 * @property {Record<string, number>} widths
 * @property {Record<"tick" | "event" | "rule", number>} chooses
 * @property {Record<"wait" | "slap" | "flip", number>} actions
 * @property {number} plans
 * @property {string[]} events
 * @property {string[]} outcomes
 * @property {string[]} patterns
 * @property {string[]} shapeSigns
 * @property {number} maxShapes
 * @property {number} maxQuantiles
 * @property {string[]} penalties
 * @property {string[]} ranks
 * @property {string[]} letters
 * @property {number} suitStep
 * @property {number} maxCards
 * @property {number} maxSeats
 * @property {number} longestMs
 * @property {Record<string, number[]>} presets
 * @property {Record<string, unknown>} defaults
 */

export const facts = /** @type {Facts} */ ({});

const PAGE_BYTES = 65536;
const RESULT_BYTES = 32; // room for what Numba returns, and for its word of an exception
/** @type {Record<string, any>} */
let exported = {};

/** @param {BufferSource} bytes */
export async function loadKernel(bytes) {
  const env = { log: Math.log, cos: Math.cos };
  const { module, instance } = await WebAssembly.instantiate(bytes, { env });
  const [section] = WebAssembly.Module.customSections(module, "facts");
  Object.assign(facts, JSON.parse(new TextDecoder().decode(section)));
  exported = instance.exports;
}

/**
 * Numbers in C order, like a NumPy array.
 * @param {ArrayBufferView & {BYTES_PER_ELEMENT: number, length: number}} data
 * @returns {NdArray}
 */
export function ndarray(data, shape = [data.length]) {
  return { data, shape, itemSize: data.BYTES_PER_ELEMENT };
}

/**
 * Call one of the loops of `ers_env.kernel.entry`, with a tuple's items side by side.
 * @param {string} name
 * @param {Argument[]} args
 */
export function call(name, ...args) {
  const { memory, __heap_base: heap } = exported;
  const result = aligned(heap.value);
  let free = result + RESULT_BYTES;
  /** @type {[Uint8Array, number][]} */
  const placed = [];
  /** @type {(number | bigint)[]} */
  const words = [result, result + RESULT_BYTES - 8];
  for (const arg of args) {
    if (typeof arg === "object") {
      const { buffer, byteOffset, byteLength } = arg.data;
      placed.push([new Uint8Array(buffer, byteOffset, byteLength), free]);
      words.push(...describe(arg, free));
      free = aligned(free + byteLength);
    } else {
      words.push(typeof arg === "boolean" ? Number(arg) : BigInt(arg));
    }
  }
  if (words.length !== exported[name].length) throw new Error(`${name} takes other arguments`);
  if (free > memory.buffer.byteLength) {
    memory.grow(Math.ceil((free - memory.buffer.byteLength) / PAGE_BYTES));
  }
  const room = new Uint8Array(memory.buffer);
  for (const [bytes, at] of placed) room.set(bytes, at);
  if (exported[name](...words) > 0) throw new Error(`${name} failed in the kernel`);
  for (const [bytes, at] of placed) bytes.set(room.subarray(at, at + bytes.length));
}

/**
 * An array as Numba passes it: two null pointers, its size, its data, its shape and its strides.
 * @param {NdArray} array
 * @param {number} address
 */
function describe({ data, shape, itemSize }, address) {
  const strides = shape.map((_, axis) => shape.slice(axis + 1).reduce((a, b) => a * b, itemSize));
  const sizes = [data.byteLength / itemSize, itemSize].map(BigInt);
  return [0, 0, ...sizes, address, ...shape.map(BigInt), ...strides.map(BigInt)];
}

/** @param {number} address */
function aligned(address) {
  return Math.ceil(address / 16) * 16;
}
