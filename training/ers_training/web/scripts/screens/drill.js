// The reaction drill's two screens, and its times, which the browser keeps.

import { Drill, ROUND } from "../engine/drill.js";
import { FASTEST_MS, SLOWEST_MS } from "../engine/presses.js";
import { counted } from "../picture/captions.js";
import { COLOURS } from "../picture/paint.js";
import { byId, downloadCsv, onClick, setFigures, setText } from "./dom.js";
import { drawHistogram, median } from "./histogram.js";
import { describe, felt, show } from "./stage.js";

/** @import {Scores} from "../engine/drill.js" */

const KEY = "ers-drill-1"; // a later format takes another key, and reads this one too
let scores = load();
let kept = true;

export function showDrill() {
  const { times, missed, falseAlarms } = scores;
  const whole = times.length > 0 && times.length % ROUND === 0;
  setFigures("drill-figures", {
    Times: times.length < ROUND ? `${times.length} of ${ROUND}` : `${times.length}`,
    "Median reaction": times.length ? `${median(times)} ms` : "none yet",
    "Patterns missed": `${missed}`,
    "False slaps": `${falseAlarms}`,
  });
  drawHistogram("drill-chart", times);
  setText("start-drill", whole ? `${ROUND} more` : times.length ? "Go on" : "Start");
  byId("drill-unkept").hidden = kept;
  for (const id of ["save-drill", "clear-drill"]) byId(id).hidden = !times.length;
  onClick({
    "start-drill": run,
    "stop-drill": showDrill,
    "save-drill": () =>
      downloadCsv("drill-times.csv", [["trial", "rt_ms"], ...times.map((ms, n) => [n + 1, ms])]),
    "clear-drill": clear,
  });
  // After the last time, one more press of the space bar must not start another round.
  show(whole ? "drill-done" : "drill-intro");
}

function run() {
  const drill = new Drill(scores, store);
  setText("title", "Slap each double and sandwich");
  show("drill", {
    frame(stamp) {
      drill.advance(stamp);
      const { trial, remark } = drill;
      if (drill.done) return showDrill();
      setText("status", `${scores.times.length} of ${drill.goal}`);
      byId("drill-progress").setAttribute("value", `${scores.times.length - drill.goal + ROUND}`);
      if (!felt.begin(trial.pile, remark)) return;
      felt.pile(trial.pile);
      describe(trial.pile);
      const { black, gold, white, alarm } = COLOURS;
      const [ink, paper] = remark.good ? [black, gold] : [white, alarm];
      if (remark.text) felt.announce({ text: remark.text, ink, paper });
    },
    press: (stamp) => drill.press(stamp),
    hidden: showDrill,
    keys: { escape: showDrill },
  });
}

function clear() {
  if (!confirm(`Throw away your ${counted(scores.times.length, "time")}?`)) return;
  scores = { times: [], missed: 0, falseAlarms: 0 };
  store();
  showDrill();
}

/** @returns {Scores} */
function load() {
  try {
    const { times, missed, falseAlarms } = JSON.parse(localStorage.getItem(KEY) ?? "");
    return {
      times: times
        .map(Number)
        .filter((/** @type {number} */ t) => t >= FASTEST_MS && t <= SLOWEST_MS),
      missed: Number(missed) || 0,
      falseAlarms: Number(falseAlarms) || 0,
    };
  } catch {
    return { times: [], missed: 0, falseAlarms: 0 }; // none were stored, or storage is forbidden
  }
}

function store() {
  try {
    localStorage.setItem(KEY, JSON.stringify(scores));
  } catch {
    kept = false;
  }
}

// Another tab's times must not be written over.
addEventListener("storage", ({ key }) => key === KEY && Object.assign(scores, load()));
