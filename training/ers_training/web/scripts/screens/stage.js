// Which screen shows, and the frames, keys and touches that reach it.

import { deed, pileInWords, shortened } from "../picture/captions.js";
import { Felt } from "../picture/felt.js";
import { SEAT_COLOURS } from "../picture/paint.js";
import { drawScene } from "../picture/picture.js";
import { byId, make, setText, tiles } from "./dom.js";
import { soundNews } from "./sound.js";

/** @import {Scene} from "../picture/picture.js" */

/**
 * What a screen does. Each `stamp` is a time on the browser's clock.
 * @typedef {object} Activity
 * @property {(stamp: number) => void} [frame]
 * @property {(stamp: number) => void} [press] the space bar, or a touch of the table
 * @property {() => void} [interrupt] the tab is hidden, the phone is turned, or Back is pressed
 * @property {Record<string, () => void>} [keys]
 */

const DOUBLE_TAP_MS = 400;
const STRAY_SLAPS_MS = 1200;
const IN_PLAY = "in play"; // the state of the entry that a game adds to the browser's history

export const felt = new Felt(byId("room"), byId("canvas"));
/** @type {Activity} */
let activity = {};
let frameRequest = 0;
let captioned = "";
let holdTimer = 0;

/**
 * Show the elements whose `data-on` lists this screen, and put the focus on the first that wants it.
 * @param {string} screen
 * @param {Activity} next
 */
export function show(screen, next = {}) {
  activity = next;
  // The browser's Back then only removes this entry, and the game is not lost.
  if (next.interrupt && history.state !== IN_PLAY) history.pushState(IN_PLAY, "");
  document.body.dataset.screen = screen;
  for (const element of document.querySelectorAll("[data-on]")) {
    element.toggleAttribute("hidden", !element.matches(`[data-on~="${screen}"]`));
  }
  setText("alert", "");
  holdControls();
  felt.fit();
  scrollTo(0, 0);
  const first = /** @type {HTMLElement} */ (document.querySelector(`[data-focus~="${screen}"]`));
  // In a frame of another page, the focus is not ours to take.
  if (window === top || document.hasFocus()) first.focus({ preventScroll: true });
  cancelAnimationFrame(frameRequest);
  if (next.frame) frameRequest = requestAnimationFrame(onFrame);
}

/** Controls take no taps for a moment, so that a double tap does not hit the next screen. */
export function holdControls(why = "double-tap", ms = DOUBLE_TAP_MS) {
  document.body.dataset.hold = why;
  clearTimeout(holdTimer);
  holdTimer = setTimeout(() => delete document.body.dataset.hold, ms);
}

/** Controls take no taps for a moment after play ends, as the player may still be slapping. */
export function ignoreStraySlaps() {
  holdControls("slapping", STRAY_SLAPS_MS);
}

/**
 * Draw the table, and tell of the latest slap or pile under it.
 * @param {Scene} scene
 */
export function present(scene) {
  const { timeline, names, nowMs } = scene;
  drawScene(felt, scene);
  describe(timeline.at(nowMs).pile);
  const news = timeline.news(nowMs);
  if (scene.playing && news) soundNews(news);
  const key = JSON.stringify([news, names]);
  if (key === captioned) return;
  captioned = key;
  byId("caption").replaceChildren();
  if (!news) return;
  const name = seatName(shortened(names[news.seat], 17), news.seat);
  byId("caption").append(tiles(news.cards), make("span", {}, name, ` ${deed(news)}`));
}

/**
 * A name in its seat's colour.
 * @param {string} name
 * @param {number} seat
 */
export function seatName(name, seat) {
  return make("bdi", { className: "name", style: `color: ${SEAT_COLOURS[seat]}` }, name);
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

/**
 * A screen's keys are its own, whichever control has the focus. Enter still works a button.
 * @param {KeyboardEvent} event
 */
function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const { press, keys = {} } = activity;
  const key = event.key.toLowerCase();
  const acts = event.type === "keydown" && (!event.repeat || key.startsWith("arrow"));
  if (key === " " && (press || isSlapping())) {
    event.preventDefault();
    if (acts) press?.(event.timeStamp);
  } else if (Object.hasOwn(keys, key)) {
    event.preventDefault();
    if (acts) keys[key]();
  }
}

function isSlapping() {
  return document.body.dataset.hold === "slapping";
}

addEventListener("keydown", onKey);
addEventListener("keyup", onKey);
addEventListener("click", () => setText("alert", ""));
felt.room.addEventListener("pointerdown", (event) => {
  if (event.button === 0) activity.press?.(event.timeStamp);
});
document.addEventListener("visibilitychange", () => {
  if (document.hidden) activity.interrupt?.();
});
matchMedia("(orientation: portrait)").addEventListener("change", () => activity.interrupt?.());
addEventListener("popstate", ({ state }) => {
  if (state === IN_PLAY) return; // that was Forward
  if (activity.interrupt) activity.interrupt();
  else if (document.body.dataset.screen !== "paused") history.back(); // the game is over, so leave
});
