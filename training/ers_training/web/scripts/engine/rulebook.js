// Options, turned into the record that the kernel reads. A test holds it to `make_rulebook`.

import { makeCard } from "./cards.js";
import { facts, ndarray } from "./kernel.js";
import { parseLatency, quantilesOf, shapesOf } from "./options.js";
import { Records } from "./records.js";

/** @import {Options} from "./options.js" */

/**
 * How late each seat sees, in ticks.
 * @param {Options} options
 */
export function sightTicks(options) {
  return options.sight_ms.map((ms) => Math.ceil(ms / options.tick_ms));
}

/**
 * How many ticks each late copy of the table is behind.
 * @param {Options} options
 */
export function delays(options) {
  return [...new Set(sightTicks(options))].filter(Boolean).sort((a, b) => a - b);
}

/** @param {Options} options */
export function makeRulebook(options) {
  const gap = options.flip_ms.map((ms) => Math.ceil(ms / options.tick_ms));
  const gapMs = gap.map((ticks) => ticks * options.tick_ms);
  const deck = [...options.ranks, "*"].flatMap((rank) => {
    const length = rank === "*" ? options.jokers : options.suits;
    return Array.from({ length }, (_, suit) => makeCard(rank, suit));
  });
  const shapes = shapesOf(options).map((shape) => {
    const cards = shape.split("-").map((card) => facts.shapeSigns.indexOf(card));
    return [cards.length, ...cards.reverse(), 0, 0, 0].slice(0, 5);
  });
  const bits = facts.patterns.map((name, bit) => Number(options.patterns.includes(name)) << bit);
  const rulebook = new Records(facts.records.rules, [1]);
  rulebook.items[0].set({
    num_players: options.num_players,
    patterns: bits.reduce((a, b) => a + b),
    num_patterns: options.patterns.length,
    num_shapes: shapes.length,
    deck_size: deck.length,
    burn: options.burn,
    penalty: facts.penalties.indexOf(options.cardless_false_slap),
    tick_ms: options.tick_ms,
    shortest_gap: gap[0],
    longest_gap: gap[1],
    shortest_ms: gapMs[0],
    longest_ms: gapMs[1],
    max_cycles: options.max_cycles,
    chances: facts.ranks.map((rank) => options.chances[rank] ?? 0),
    delays: delays(options),
    deck,
    shapes: shapes.flat(),
    forfeit: options.short_challenge === "forfeit",
    slap_in: options.slap_in,
    manual: options.flip === "manual",
    pay_for_cards: true,
    blank_view: blankView(options, gapMs),
  });
  return rulebook;
}

/**
 * The seats' latencies as the kernel reads them: see `ers_env.engine.latencies`.
 * @param {Options} options
 */
export function encodeLatencies({ latency_ms: texts }) {
  const measured = [...new Set(texts)].filter((text) => quantilesOf(text).length);
  const quantiles = new Records(facts.records.quantiles, [measured.length]);
  for (const [place, text] of measured.entries()) {
    const ms = quantilesOf(text);
    quantiles.items[place].set({ count: ms.length, mean: parseLatency(text)[0], ms });
  }
  const rows = texts.flatMap((text) => [...parseLatency(text), measured.indexOf(text) + 1]);
  return { latencies: ndarray(Float64Array.from(rows), [1, texts.length, 4]), quantiles };
}

/**
 * An observation with only the fields that never change.
 * @param {Options} options
 * @param {number[]} gapMs
 */
function blankView(options, gapMs) {
  const fixed = {
    num_players: options.num_players,
    patterns: facts.patterns.map((name) => options.patterns.includes(name)),
    chances: facts.letters.map((letter) => options.chances[letter] ?? 0),
    burn: options.burn,
    tick: options.tick_ms,
    shortest_gap: gapMs[0],
    longest_gap: gapMs[1],
    manual_flip: options.flip === "manual",
    forfeit: options.short_challenge === "forfeit",
    cardless_false_slap: facts.penalties.map((name) => name === options.cardless_false_slap),
    slap_in: options.slap_in,
  };
  const view = new Float32Array(facts.widths.memory);
  for (const [name, value] of Object.entries(fixed)) {
    const { start, stop, scale } = facts.fields[name];
    const values = [value].flat().map((each) => Number(each) * scale);
    view.set(values.slice(0, stop - start), start);
  }
  return view;
}
