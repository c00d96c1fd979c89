// The first screen: choose rivals, or open a file.

import { parseHands } from "../engine/cards.js";
import { InputError } from "../engine/checks.js";
import { readPolicy } from "../engine/policy_file.js";
import { readReplay } from "../engine/replay.js";
import { placed } from "../picture/paint.js";
import { cardFace } from "../picture/sprites.js";
import { byId, make, setText } from "./dom.js";
import { play } from "./play.js";
import { show } from "./stage.js";
import { watch } from "./viewer.js";

/** @import {Options} from "../engine/options.js" */
/** @import {Lineup} from "./play.js" */

const MAX_FILE_BYTES = 256 * 2 ** 20;
/** @type {Lineup[]} */
const lineups = [];

export function goHome() {
  show("home");
}

/**
 * Add rivals to choose from.
 * @param {string} title
 * @param {string} about
 * @param {Lineup} lineup
 * @param {boolean} checked
 */
export function offer(title, about, lineup, checked) {
  const radio = make("input", { type: "radio", name: "rivals", value: lineups.length, checked });
  lineups.push(lineup);
  byId("rivals").append(make("label", {}, radio, make("bdi", {}, title), make("small", {}, about)));
}

/** @param {Options} options the table at which a student's own policy plays */
export function setUpHome(options) {
  const form = /** @type {HTMLFormElement} */ (byId("new-game"));
  form.onsubmit = (event) => {
    event.preventDefault();
    const chosen = new FormData(form);
    play(lineups[Number(chosen.get("rivals"))], 1000 * Number(chosen.get("seconds")));
  };
  for (const id of ["policy-file", "replay-file"]) {
    const input = /** @type {HTMLInputElement} */ (byId(id));
    input.onchange = async () => {
      for (const file of input.files ?? []) await attempt(file.name, () => open(file, options));
      input.value = "";
    };
  }
  addEventListener("dragover", (event) => event.preventDefault());
  addEventListener("drop", async (event) => {
    event.preventDefault();
    if (["play", "paused"].includes(document.body.dataset.screen ?? "")) {
      return setText("alert", "End this game first, and then drop the file again.");
    }
    for (const file of [...(event.dataTransfer?.files ?? [])])
      await attempt(file.name, () => open(file, options));
  });
  drawFan(byId("fan"));
}

/**
 * A replay is shown, and a policy joins the rivals.
 * @param {File} file
 * @param {Options} options
 */
async function open(file, options) {
  if (file.size > MAX_FILE_BYTES) throw new InputError("it is over the limit of 256 MiB");
  if (/\.(py|ipynb)$/i.test(file.name)) {
    throw new InputError("a browser runs no Python. Meet that policy with ers play --against");
  }
  const bytes = new Uint8Array(await file.arrayBuffer());
  const startsWithLength = bytes.subarray(4, 8).join("") === "0000"; // as safetensors do
  if (!startsWithLength && !/\.(safetensors|zip)$/i.test(file.name)) {
    return watch(readReplay(decode(bytes)), file.name, goHome);
  }
  const [network, name] = [readPolicy(bytes), file.name.replace(/\.safetensors$/i, "")];
  const rivals = Array(options.num_players - 1).fill(network);
  const names = ["You", ...rivals.map((_, n) => (rivals.length > 1 ? `${name} ${n + 1}` : name))];
  offer(name, "your own network", { options, names, rivals }, true);
  goHome();
  byId("deal").focus();
}

/**
 * Do something with a user's file, and tell them if it fails.
 * @param {string} name
 * @param {() => unknown} action
 */
export async function attempt(name, action) {
  try {
    await action();
  } catch (error) {
    setText("alert", `Cannot play ${name}: ${error instanceof Error ? error.message : error}.`);
  }
}

/**
 * UTF-8, or the UTF-16 that some editors on Windows save.
 * @param {Uint8Array} bytes
 */
function decode(bytes) {
  const encoding = { 255: "utf-16le", 254: "utf-16be" }[bytes[0]] ?? "utf-8";
  return new TextDecoder(encoding).decode(bytes);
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
