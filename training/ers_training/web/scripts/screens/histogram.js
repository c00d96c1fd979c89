// Reaction times as bars, beside the curves of the latencies that agents play with.

import { facts } from "../engine/kernel.js";
import { byId } from "./dom.js";

const BIN_MS = 25;
const [HEIGHT, TOP, FLOOR, SIDE] = [206, 28, 180, 16];
const PRESETS = ["quick", "human"];

/** @param {number[]} times */
export function median(times) {
  const sorted = [...times].sort((a, b) => a - b);
  return (sorted[(times.length - 1) >> 1] + sorted[times.length >> 1]) / 2;
}

/**
 * @param {string} id of an SVG element
 * @param {number[]} times
 */
export function drawHistogram(id, times) {
  const width = innerWidth < 560 ? 330 : 560;
  const [lowMs, highMs] = [100, Math.max(800, Math.ceil((Math.max(...times) + 1) / 100) * 100)];
  const counts = Array((highMs - lowMs) / BIN_MS).fill(0);
  for (const ms of times) counts[Math.floor((ms - lowMs) / BIN_MS)] += 1;
  const shares = counts.map((count) => count / Math.max(1, times.length));
  const steps = Array.from({ length: (highMs - lowMs) / 5 + 1 }, (_, n) => lowMs + 5 * n);
  const curves = PRESETS.map((name) =>
    steps.map((ms) => BIN_MS * density(ms, facts.presets[name])),
  );
  const tallest = Math.max(...shares, ...curves.flat());
  /** @type {(ms: number) => number} */
  const x = (ms) => SIDE + ((width - 2 * SIDE) * (ms - lowMs)) / (highMs - lowMs);
  /** @type {(share: number) => number} */
  const y = (share) => FLOOR - ((FLOOR - TOP) * share) / tallest;

  const bars = shares.map((share, bin) => {
    const [left, right] = [x(lowMs + bin * BIN_MS), x(lowMs + (bin + 1) * BIN_MS)];
    return shape("rect", {
      x: left,
      y: y(share),
      width: right - left - 1,
      height: FLOOR - y(share),
    });
  });
  const lines = curves.map((curve, n) => {
    const points = curve.map((share, step) => `${x(steps[step])},${y(share)}`).join(" ");
    return shape("polyline", { points, class: PRESETS[n] });
  });
  const everyMs = (highMs - lowMs) / width > 2.5 ? 200 : 100;
  const marks = steps.filter((ms) => ms % everyMs === 0);
  const chart = byId(id);
  chart.setAttribute("viewBox", `0 0 ${width} ${HEIGHT}`);
  chart.replaceChildren(
    ...[...bars, ...lines, shape("path", { d: `M${SIDE} ${FLOOR}H${width - SIDE}` })],
    ...marks.map((ms) => shape("text", { x: x(ms), y: FLOOR + 17 }, `${ms}`)),
    shape("text", { x: width - SIDE - 8, y: FLOOR - 8 }, "ms"),
    ...legend(width / 2 - 135),
  );
}

/** @param {number} start */
function legend(start) {
  return ["you", ...PRESETS].flatMap((name, n) => {
    const [left, y] = [start + 92 * n, 10];
    const sample = n
      ? shape("polyline", { points: `${left},${y} ${left + 24},${y}`, class: name })
      : shape("rect", { x: left, y: y - 5, width: 24, height: 10 });
    return [sample, shape("text", { x: left + 32, y: y + 4, class: "key" }, name)];
  });
}

/**
 * The density of an ex-Gaussian latency, summed over its exponential part in steps of 2 ms.
 * @param {number} ms
 * @param {number[]} latency
 */
function density(ms, [mu, sigma, tau]) {
  let sum = 0;
  for (let tail = 1; tail < 10 * tau; tail += 2) {
    sum += 2 * Math.exp(-tail / tau - ((ms - mu - tail) / sigma) ** 2 / 2);
  }
  return sum / (tau * sigma * Math.sqrt(2 * Math.PI));
}

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 */
function shape(tag, attributes, text = "") {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, `${value}`);
  element.textContent = text;
  return element;
}
