// A replay's options, under the names that flags and settings files give them.

import { facts } from "../engine/kernel.js";
import { parseLatency, parseOptions } from "../engine/options.js";
import { byId, make } from "./dom.js";
import { seatName } from "./stage.js";

/** @import {Options} from "../engine/options.js" */

/**
 * List a replay's options. Those that differ from the defaults come first, in gold.
 * @param {Options} options
 * @param {string[]} names
 */
export function listOptions({ latency_ms, sight_ms, ...options }, names) {
  const rows = names.map((name, seat) => {
    const cells = [seatName(name, seat), latencyInWords(latency_ms[seat]), `${sight_ms[seat]}`];
    return make("tr", {}, ...cells.map((cell) => make("td", {}, cell)));
  });
  byId("seat-options").replaceChildren(...rows);
  /** @type {Record<string, unknown>} */
  const defaults = parseOptions({});
  const items = Object.entries(options).map(([name, value]) => {
    const className = spelt(value) === spelt(defaults[name]) ? "usual" : "changed";
    return make("div", { className }, make("dt", {}, name), make("dd", {}, spelt(value)));
  });
  items.sort((a, b) => a.className.localeCompare(b.className));
  byId("table-options").replaceChildren(...items);
}

/** @param {string} latency */
function latencyInWords(latency) {
  const [mu, sigma, tau] = parseLatency(latency);
  if (latency.startsWith("q:")) return `measured: ${Math.round(mu)} ± ${Math.round(sigma)}`;
  if (!sigma && !tau) return `${mu}`;
  const preset = Object.keys(facts.presets).find((n) => facts.presets[n].join("/") === latency);
  return preset ? `${preset} (${latency})` : latency;
}

/**
 * Write a value as it would be typed after its flag.
 * @param {unknown} value
 */
function spelt(value) {
  if (typeof value !== "object" || !value) return `${value}`;
  const words = Array.isArray(value) ? value : Object.entries(value).map((pair) => pair.join("="));
  return words.join(" ") || "none";
}
