// The reaction drill's screens: a person's figures, the question of who is next, and the cards.

import { Drill } from "../engine/drill.js";
import { counted } from "../picture/captions.js";
import { COLOURS } from "../picture/paint.js";
import { byId, downloadCsv, make, onClick, setFigures, setText } from "./dom.js";
import { addSet, changeSets, fileName, KEY, readSets, timesOf } from "./drill_sets.js";
import { drawHistogram, median } from "./histogram.js";
import { describe, felt, ignoreStraySlaps, show } from "./stage.js";
import { isKept } from "./storage.js";

/** @import {Baseline} from "../engine/game.js" */
/** @import {DrillSet} from "./drill_sets.js" */

const ROUND = 100; // times
/** @type {Baseline} */
let fooled;

/** @param {Baseline} sloppy a rival that slaps every near miss */
export function setUpDrill(sloppy) {
  fooled = sloppy;
  const chooser = /** @type {HTMLSelectElement} */ (byId("sets"));
  onClick({ drill: showDrill, "start-drill": askWho, "not-now": showDrill });
  onClick({ "start-new": startAsTyped, "save-drill": save, "delete-drill": remove });
  byId("new-name").oninput = wordQuestion;
  chooser.onchange = () => {
    changeSets((all) => Object.assign(all, { shown: chooser.value }));
    showSet();
  };
  addEventListener("storage", ({ key }) => key === KEY && showSet());
  document.addEventListener("visibilitychange", showSet); // a sleeping tab gets no storage event
}

/** After a run, the main button is the one that saves its times. */
function showDrill(afterRun = false) {
  byId("save-drill").classList.toggle("primary", afterRun);
  byId("start-drill").classList.toggle("primary", !afterRun);
  show("drill-sets");
  showSet();
}

/** The set that is chosen on the screen, read anew from storage. */
function shownSet() {
  const chooser = /** @type {HTMLSelectElement} */ (byId("sets"));
  return readSets().sets.find(({ name }) => name === chooser.value);
}

function showSet() {
  const { shown, sets } = readSets();
  const set = sets.find(({ name }) => name === shown) ?? sets.at(-1);
  byId("drill-set").hidden = !set;
  byId("drill-task").hidden = Boolean(set);
  if (!set) return;
  setText(
    "drill-risk",
    isKept(KEY)
      ? "A browser may delete them: Safari does after a week away."
      : "This browser lets the page store nothing.",
  );
  byId("sets").replaceChildren(
    ...sets.map(({ name }) => new Option(name, name, false, name === set.name)),
  );
  const times = timesOf(set);
  const missed = set.answers.filter(([stimulus, slapped]) => stimulus === "pattern" && !slapped);
  setFigures("drill-figures", {
    Times: times.length < ROUND ? `${times.length} of ${ROUND}` : `${times.length}`,
    "Median reaction": times.length ? `${median(times)} ms` : "none yet",
    "Patterns missed": `${missed.length}`,
    "False slaps": `${set.answers.filter(([, slapped]) => slapped).length - times.length}`,
  });
  drawHistogram("drill-chart", times);
  setText("drill-file", fileName(set.name));
}

/** Ask who is playing. Several people may share a browser, so this comes before every run. */
function askWho() {
  const { sets } = readSets();
  const button = (/** @type {DrillSet} */ set) => {
    const about = make("small", {}, ` ${counted(timesOf(set).length, "time")}`);
    const onclick = () => run(set.name);
    return make("button", { type: "button", onclick }, make("bdi", {}, set.name), about);
  };
  wordQuestion();
  byId("known-people").replaceChildren(...sets.reverse().map(button));
  show("drill-who");
}

/** The name in the field, and the set that has it already in any letter case, if there is one. */
function typedName() {
  const field = /** @type {HTMLInputElement} */ (byId("new-name"));
  const name = field.value.trim();
  const isSame = (/** @type {DrillSet} */ set) =>
    set.name.localeCompare(name, "en", { sensitivity: "accent" }) === 0;
  return { field, name, known: readSets().sets.find(isSame) };
}

/** Make the question and its button fit the name that has been typed so far. */
function wordQuestion() {
  const { known } = typedName();
  let words = ["Who is playing?", "Start"];
  if (known) words = [`Go on as ${known.name}?`, "Yes, go on"];
  else if (readSets().sets.length) words = ["Is this a new person?", "Yes, start"];
  setText("who-title", words[0]);
  setText("start-new", words[1]);
  byId("namesake").hidden = !known;
  byId("no-new-person").hidden = Boolean(known) || !readSets().sets.length;
}

function startAsTyped() {
  const { field, name, known } = typedName();
  const now = new Date().toLocaleString("sv").slice(0, 16); // as in 2026-03-09 14:05
  if (!known) changeSets((all) => addSet(all, name || now));
  field.value = "";
  run(known?.name ?? readSets().shown);
}

/** @param {string} name of the set that gets the answers, whichever another tab shows meanwhile */
function run(name) {
  const isMine = (/** @type {DrillSet} */ set) => set.name === name;
  const taken = timesOf(readSets().sets.find(isMine) ?? { name, answers: [] }).length;
  const goal = (Math.floor(taken / ROUND) + 1) * ROUND;
  const drill = new Drill(goal - taken, fooled, (answers) =>
    changeSets((all) => {
      if (!all.sets.some(isMine)) addSet(all, name); // another tab has deleted it
      all.sets.find(isMine)?.answers.push(...answers);
      all.shown = name;
    }),
  );
  const stop = () => {
    drill.flush();
    showDrill(true);
  };
  setText("title", "Slap each double and sandwich");
  setText("drill-name", name);
  onClick({ "stop-drill": stop });
  show("drill", {
    frame(stamp) {
      drill.advance(stamp);
      const { trial, remark, wanted } = drill;
      if (drill.done) {
        stop();
        if (wanted) setText("alert", "The drill has stopped, as nobody slapped for a while.");
        return ignoreStraySlaps();
      }
      setText("status", `${goal - wanted} of ${goal}`);
      byId("drill-progress").setAttribute("value", `${ROUND - wanted}`);
      if (!felt.begin(trial.pile, remark)) return;
      felt.pile(trial.pile);
      describe(trial.pile);
      const { black, gold, white, alarm } = COLOURS;
      const [ink, paper] = remark.good ? [black, gold] : [white, alarm];
      if (remark.text) felt.announce({ text: remark.text, ink, paper });
    },
    press: (stamp) => drill.press(stamp),
    interrupt: stop,
    keys: { escape: stop },
  });
}

function save() {
  const set = shownSet();
  if (!set) return;
  const rows = set.answers.map(([stimulus, slapped, ms], n) => [
    n + 1,
    stimulus,
    slapped,
    ms ?? "",
  ]);
  downloadCsv(fileName(set.name), [["trial", "stimulus", "slapped", "rt_ms"], ...rows]);
}

function remove() {
  const set = shownSet();
  if (!set || !confirm(`Delete the ${counted(timesOf(set).length, "time")} of ${set.name}?`))
    return;
  changeSets((all) => {
    all.sets = all.sets.filter(({ name }) => name !== set.name);
  });
  showDrill();
}
