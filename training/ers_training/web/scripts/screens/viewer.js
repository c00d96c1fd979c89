// A replay: play it, pause it, step and scrub through it, and jump between its slaps.

import { playThrough } from "../engine/replay.js";
import { clock, tellApart } from "../picture/captions.js";
import { LESS_MOTION, LINGER_MS } from "../picture/picture.js";
import { byId, onClick, setText } from "./dom.js";
import { listOptions } from "./options.js";
import { present, show } from "./stage.js";

/** @import {Replay} from "../engine/replay.js" */

const LONGEST_FRAME_MS = 250;

/**
 * @param {Replay} replay
 * @param {string} title
 * @param {() => void} leave
 */
export function watch(replay, title, leave) {
  const { timeline } = playThrough(replay);
  const tickMs = replay.options.tick_ms;
  const lengthMs = replay.ticks * tickMs;
  const endMs = lengthMs + LINGER_MS;
  const names = tellApart(replay.names);
  const slapTimes = timeline.slaps.map((hand) => hand.stopMs);
  const slider = /** @type {HTMLInputElement} */ (byId("scrub"));
  const speed = /** @type {HTMLSelectElement} */ (byId("speed"));
  let [nowMs, running, lastStamp] = [0, !LESS_MOTION.matches, Number.NaN];

  /** @param {number} ms */
  const stopAt = (ms) => {
    [nowMs, running] = [Math.min(endMs, Math.max(0, ms)), false];
  };
  const toggle = () => {
    if (nowMs >= endMs) nowMs = 0;
    running = !running;
  };
  /** @param {number} steps */
  const speedUp = (steps) => {
    speed.selectedIndex = Math.min(speed.length - 1, Math.max(0, speed.selectedIndex + steps));
  };
  const actions = {
    "toggle-replay": toggle,
    "step-back": () => stopAt((Math.ceil(nowMs / tickMs) - 1) * tickMs),
    "step-on": () => stopAt((Math.floor(nowMs / tickMs) + 1) * tickMs),
    "slap-back": () => stopAt(slapTimes.filter((ms) => ms < nowMs).pop() ?? 0),
    "slap-on": () => stopAt(slapTimes.find((ms) => ms > nowMs) ?? endMs),
    "leave-replay": leave,
    "show-options": () => show("options", { keys: { escape: showTable } }),
    "close-options": () => showTable(),
  };
  /** @param {number} stamp */
  const frame = (stamp) => {
    const passedMs = Math.min(stamp - lastStamp, LONGEST_FRAME_MS) || 0;
    lastStamp = stamp;
    if (running) nowMs += passedMs * Number(speed.value);
    if (nowMs >= endMs) stopAt(endMs);
    present({ timeline, names, nowMs, lengthMs, still: !running });
    const shownMs = Math.min(nowMs, lengthMs);
    const time = `${clock(shownMs)}.${Math.floor(shownMs / 100) % 10}`;
    slider.value = `${nowMs}`;
    slider.setAttribute("aria-valuetext", clock(shownMs));
    setText("status", `${time} / ${clock(lengthMs)}`);
    setText("toggle-replay", running ? "Pause" : "Play");
  };

  const keys = {
    " ": toggle,
    arrowleft: actions["step-back"],
    arrowright: actions["step-on"],
    arrowup: actions["slap-back"],
    arrowdown: actions["slap-on"],
    home: () => stopAt(0),
    end: () => stopAt(endMs),
    "+": () => speedUp(1),
    "-": () => speedUp(-1),
    escape: leave,
  };
  const showTable = () => show("viewer", { frame, keys });

  slider.max = `${endMs}`;
  slider.oninput = () => stopAt(Number(slider.value));
  setText("title", title);
  listOptions(replay.options, names);
  onClick(actions);
  showTable();
}
