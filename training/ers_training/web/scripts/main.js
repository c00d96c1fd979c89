// Loads the kernel and what `ers web` put into the page, and opens the first screen.

import { loadKernel } from "./engine/kernel.js";
import { parseOptions } from "./engine/options.js";
import { readPolicy } from "./engine/policy_file.js";
import { readReplay } from "./engine/replay.js";
import { byId, onClick, setText } from "./screens/dom.js";
import { showDrill } from "./screens/drill.js";
import { attempt, goHome, offer, setUpHome } from "./screens/home.js";
import { learn } from "./screens/lessons.js";
import { listRules } from "./screens/rules.js";
import { watch } from "./screens/viewer.js";

/** @import {Baseline} from "./engine/game.js" */

/**
 * @typedef {object} Offer one choice of rivals
 * @property {string} title
 * @property {string} about
 * @property {unknown} options
 * @property {string[]} names
 * @property {number[]} agents their places in the content's list
 */

/**
 * @typedef {object} Content what `ers_training.web.page` wrote; files are in base64
 * @property {string} kernel
 * @property {unknown} options
 * @property {Offer[]} lineups
 * @property {number} chosen
 * @property {(Baseline | string)[]} agents
 * @property {Record<"never" | "reflex", Baseline>} coaches
 * @property {Parameters<typeof listRules>[1]} examples
 * @property {string | null} replay
 */

async function start() {
  /** @type {Content} */
  const content = JSON.parse(byId("content").textContent ?? "");
  await loadKernel(bytesOf(content.kernel));
  const agents = content.agents.map((each) =>
    typeof each === "string" ? readPolicy(bytesOf(each)) : each,
  );
  for (const [index, { title, about, names, ...lineup }] of content.lineups.entries()) {
    const rivals = lineup.agents.map((number) => agents[number]);
    offer(
      title,
      about,
      { options: parseOptions(lineup.options), names, rivals },
      index === content.chosen,
    );
  }
  const options = parseOptions(content.options);
  setUpHome(options);
  listRules(options, content.examples);
  onClick({ learn: () => learn(content.coaches, goHome), drill: showDrill });
  for (const button of document.querySelectorAll(".go-home"))
    button.addEventListener("click", goHome);
  goHome();
  const replay = content.replay;
  if (replay) await attempt("the replay", () => watch(readReplay(replay), "Replay", goHome));
  document.body.dataset.ready = "true";
}

/** @param {string} base64 */
function bytesOf(base64) {
  return Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
}

start().catch((error) => setText("alert", `The game cannot start in this browser: ${error}`));
