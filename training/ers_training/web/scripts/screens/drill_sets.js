// The drill's answers as the browser keeps them: a set for each person.

import { store, stored } from "./storage.js";

/** @import {Answer} from "../engine/drill.js" */
/** @typedef {{name: string, answers: Answer[]}} DrillSet */
/** @typedef {{shown: string, sets: DrillSet[]}} Sets `shown` names the set that every tab shows */

export const KEY = "ers-drill-2";
const KEY_1 = "ers-drill-1";

/** @returns {Sets} */
export function readSets() {
  const found = stored(KEY);
  const all = Array.isArray(found?.sets) ? found : { shown: "", sets: [] };
  const earlier = stored(KEY_1);
  if (Array.isArray(earlier?.times)) {
    addSet(all, "Earlier times", fromVersion1(earlier));
    store(KEY, all, KEY_1);
  }
  return all;
}

/** @param {(all: Sets) => unknown} change */
export function changeSets(change) {
  const all = readSets();
  change(all);
  store(KEY, all);
}

/**
 * Add a set and show it. It gets a number if another's file would have the same name.
 * @param {Sets} all
 * @param {string} wish
 * @param {Answer[]} answers
 */
export function addSet(all, wish, answers = []) {
  const taken = all.sets.map(({ name }) => fileName(name));
  all.shown = wish;
  for (let n = 2; taken.includes(fileName(all.shown)); n++) all.shown = `${wish} ${n}`;
  all.sets.push({ name: all.shown, answers });
}

/** @param {string} name */
export function fileName(name) {
  const words = name.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
  return `${["drill", ...words].join("-")}.csv`;
}

/** @param {DrillSet} set */
export function timesOf({ answers }) {
  return answers.flatMap(([, , ms]) => ms ?? []);
}

/**
 * Convert the first format, which counted misses and false slaps but kept no cards.
 * @param {{times: number[], missed: number, falseAlarms: number}} scores
 * @returns {Answer[]}
 */
function fromVersion1({ times, missed, falseAlarms }) {
  return [
    ...times.map((ms) => ["pattern", 1, ms]),
    ...Array(missed).fill(["pattern", 0]),
    ...Array(falseAlarms).fill(["unknown", 1]),
  ];
}
