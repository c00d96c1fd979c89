// Which screen shows, and the frames, keys and touches that reach it.

import { howTaken, pileInWords } from "../picture/captions.js";
import { Felt } from "../picture/felt.js";
import { SEAT_COLOURS } from "../picture/paint.js";
import { drawScene } from "../picture/picture.js";
import { byId, make, setText, tiles } from "./dom.js";

/** @import {Scene} from "../picture/picture.js" */

/**
 * What a screen does. Each `stamp` is a time on the browser's clock.
 * @typedef {object} Activity
 * @property {(stamp: number) => void} [frame]
 * @property {(stamp: number) => void} [press] the space bar, or a touch of the table
 * @property {() => void} [hidden] the tab has gone out of sight
 * @property {Record<string, () => void>} [keys]
 */

export const felt = new Felt(byId("room"), byId("canvas"));
/** @type {Activity} */
let activity = {};
let frameRequest = 0;
let captioned = "";

/**
 * Show the elements whose `data-on` lists this screen, and put the focus on the first that wants it.
 * @param {string} screen
 * @param {Activity} next
 */
export function show(screen, next = {}) {
  activity = next;
  document.body.dataset.screen = screen;
  for (const element of document.querySelectorAll("[data-on]")) {
    element.toggleAttribute("hidden", !element.matches(`[data-on~="${screen}"]`));
  }
  setText("alert", "");
  felt.fit();
  scrollTo(0, 0);
  const first = /** @type {HTMLElement} */ (document.querySelector(`[data-focus~="${screen}"]`));
  // In a frame of another page, the focus is not ours to take.
  if (window === top || document.hasFocus()) first.focus({ preventScroll: true });
  cancelAnimationFrame(frameRequest);
  if (next.frame) frameRequest = requestAnimationFrame(onFrame);
}

/**
 * Draw the table, and tell of the last pile under it.
 * @param {Scene} scene
 */
export function present(scene) {
  drawScene(felt, scene);
  const snapshot = scene.timeline.at(scene.nowMs);
  describe(snapshot.pile);
  const { taken } = snapshot;
  const key = JSON.stringify([taken, scene.names]);
  if (key === captioned) return;
  captioned = key;
  byId("caption").replaceChildren();
  if (!taken) return;
  const name = make("bdi", {}, scene.names[taken.seat]);
  name.style.color = SEAT_COLOURS[taken.seat];
  const how = howTaken(taken, scene.timeline.winningHand(snapshot)?.blind ?? false);
  byId("caption").append(tiles(taken.top), make("span", {}, name, ` ${how}`));
}

/** @param {number[]} pile */
export function describe(pile) {
  const words = pileInWords(pile);
  if (felt.canvas.getAttribute("aria-label") !== words)
    felt.canvas.setAttribute("aria-label", words);
}

/** @param {number} stamp */
function onFrame(stamp) {
  frameRequest = requestAnimationFrame(onFrame);
  activity.frame?.(stamp);
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const { press, keys = {} } = activity;
  const key = event.key.toLowerCase();
  const goesDown = event.type === "keydown";
  if (key === " " && press) {
    event.preventDefault(); // even on a button, which Enter still works
    if (goesDown && !event.repeat) press(event.timeStamp);
  } else if (goesDown && Object.hasOwn(keys, key) && !isControlsOwn(event)) {
    event.preventDefault();
    if (!event.repeat || key.startsWith("arrow")) keys[key]();
  }
}

/** @param {KeyboardEvent} event */
function isControlsOwn({ target, key }) {
  return (
    target instanceof HTMLSelectElement || (key === " " && target instanceof HTMLButtonElement)
  );
}

addEventListener("keydown", onKey);
addEventListener("keyup", onKey);
addEventListener("click", () => setText("alert", ""));
felt.room.addEventListener("pointerdown", (event) => {
  if (event.button === 0) activity.press?.(event.timeStamp);
});
document.addEventListener("visibilitychange", () => {
  if (document.hidden) activity.hidden?.();
});
