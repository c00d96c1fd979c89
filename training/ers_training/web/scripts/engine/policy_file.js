// Policy files, as `ers_agents.policy_file` writes them: safetensors with JSON metadata.

import { choice, InputError, list, mapping, parseStamped, whole } from "./checks.js";
import { facts } from "./kernel.js";
import { migratePolicy } from "./migrations.js";
import { ACTIVATIONS, Network } from "./network.js";

/** @import {Tensor} from "./layers.js" */

const VERSION = 3;
const KINDS = ["plain", "stacking", "recurrent", "counting"];
const NUMBERS = { F32: Float32Array, F64: Float64Array };

/** @param {Uint8Array<ArrayBuffer>} bytes */
export function readPolicy(bytes) {
  const [{ __metadata__: metadata, ...entries }, body] = split(bytes);
  if (/"ers-checkpoint"/.test(metadata?.ers)) {
    throw new InputError("it is a run's checkpoint. Take policy.safetensors from the same folder");
  }
  const stored = parseStamped(String(metadata?.ers), "policy", VERSION);
  if (stored.kind === "recurrent" && !["lstm", "none"].includes(stored.core)) {
    throw new InputError("its core is Python code. Meet it with ers play --against");
  }
  const tensors = new Map(Object.entries(entries).map(([name, at]) => [name, tensor(at, body)]));
  const about = migratePolicy(stored, tensors);
  choice("its environment", about.environment, ["ers_v0"]);
  const level = choice("its observation", about.observation, Object.keys(facts.widths));
  const fields = Object.entries(facts.fields).filter(([, { stop }]) => stop <= facts.widths[level]);
  const layout = mapping("its layout", about.layout);
  if (!fields.every(([name, { start, stop }]) => `${layout[name]}` === `${start},${stop}`)) {
    throw new InputError(`its fields are not those of the ${level} level`);
  }
  return new Network(tensors, {
    level,
    activation: choice("its activation", about.activation, Object.keys(ACTIVATIONS)),
    sample: choice("its way to play", about.plays, ["likeliest", "sample"]) === "sample",
    decide: choice("its decide", about.decide, ["tick", "event"]),
    kind: choice("its kind", about.kind, KINDS),
    core: about.core,
  });
}

/**
 * A safetensors file's header, and the bytes after it.
 * @param {Uint8Array<ArrayBuffer>} bytes
 * @returns {[Record<string, any>, Uint8Array<ArrayBuffer>]}
 */
function split(bytes) {
  if (String.fromCharCode(...bytes.subarray(0, 4)) === "PK\x03\x04") {
    throw new InputError(
      "it is a zip archive, as Stable-Baselines3 saves. Load that model, and write a policy " +
        "file with ers_training.learn.save_policy(model, path)",
    );
  }
  if (String.fromCharCode(bytes[8]) !== "{") {
    throw new InputError("it is not an ers policy file, which is safetensors");
  }
  const end = 8 + Number(new DataView(bytes.buffer, bytes.byteOffset).getBigUint64(0, true));
  try {
    return [JSON.parse(new TextDecoder().decode(bytes.subarray(8, end))), bytes.subarray(end)];
  } catch {
    throw new InputError("it is cut short or damaged");
  }
}

/**
 * @param {unknown} entry
 * @param {Uint8Array<ArrayBuffer>} body
 * @returns {Tensor}
 */
function tensor(entry, body) {
  const { dtype, shape, data_offsets: offsets } = mapping("a tensor", entry);
  const Numbers = NUMBERS[choice("its numbers", dtype, /** @type {const} */ (["F32", "F64"]))];
  const sizes = list("a shape", shape).map((size) => whole("a size", size, 0, 2 ** 30));
  const { buffer } = body.slice(...list("a tensor's place", offsets, 2));
  if (buffer.byteLength !== sizes.reduce((a, b) => a * b, Numbers.BYTES_PER_ELEMENT)) {
    throw new InputError("it is cut short or damaged");
  }
  const values = Float32Array.from(new Numbers(buffer));
  if (!values.every(Number.isFinite)) throw new InputError("it has weights that are not finite");
  return { shape: sizes, values };
}
