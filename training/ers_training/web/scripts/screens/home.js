// The first screen: choose rivals and a length, and deal.

import { parseHands } from "../engine/cards.js";
import { placed } from "../picture/paint.js";
import { cardFace } from "../picture/sprites.js";
import { bestsAgainst } from "./bests.js";
import { byId, make, onClick } from "./dom.js";
import { play } from "./play.js";
import { inWords } from "./results.js";
import { show } from "./stage.js";

/** @import {Lineup} from "./play.js" */

/** @type {Lineup[]} */
export const lineups = [];
/** @type {Lineup} */
let chosen;

/**
 * @param {Lineup[]} ladder
 * @param {Lineup} retired a former rung, which is offered only to those with a best against it
 * @param {Lineup[]} others which the page's writer chose
 */
export function setUpHome(ladder, retired, others) {
  for (const [index, lineup] of ladder.entries()) {
    lineups.push(Object.assign(lineup, { rung: index + 1, next: ladder[index + 1] }));
  }
  chosen = ladder.find((lineup) => !isBeaten(lineup)) ?? ladder[ladder.length - 1];
  if (bestsAgainst(retired).length) lineups.push(retired);
  others.forEach(offer);
  onClick({ deal: () => play(chosen, chosenSeconds(), choose) });
  byId("lengths").onchange = listRivals;
  drawFan(byId("fan"));
}

export function goHome() {
  listRivals();
  show("home");
}

/**
 * Add rivals, and choose them.
 * @param {Lineup} lineup
 */
export function offer(lineup) {
  lineups.push(lineup);
  choose(lineup);
}

/** @param {Lineup} lineup */
function choose(lineup) {
  chosen = lineup;
}

function chosenSeconds() {
  return Number(new FormData(byId("new-game")).get("seconds")) || null;
}

/** @param {Lineup} lineup */
function isBeaten(lineup) {
  return bestsAgainst(lineup).some((best) => best.won);
}

function listRivals() {
  const seconds = chosenSeconds();
  const labels = lineups.map((lineup) => {
    const onchange = () => choose(lineup);
    const radio = { type: "radio", name: "rivals", checked: lineup === chosen, onchange };
    const best = bestsAgainst(lineup).find((each) => each.seconds === seconds);
    const badge = isBeaten(lineup)
      ? make("span", { className: "badge beaten", role: "img", ariaLabel: "beaten" }, "★")
      : make("span", { className: "badge" }, `${lineup.rung ?? "+"}`);
    const about = make("small", {}, best ? `best: ${inWords(best, lineup)}` : lineup.about);
    return make("label", {}, make("input", radio), badge, make("bdi", {}, lineup.title), about);
  });
  byId("rivals").replaceChildren(...labels);
}

/** @param {HTMLCanvasElement} canvas */
function drawFan(canvas) {
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  const scale = canvas.width / 260;
  for (const [index, card] of parseHands(["Qh 7s Qc"], 1)[0].entries()) {
    const pivot = { x: canvas.width / 2, y: 290 * scale, degrees: 14 * (index - 1), scale };
    placed(pen, pivot, () => placed(pen, { x: 0, y: -212 }, () => cardFace(pen, card)));
  }
}
