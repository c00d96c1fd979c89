// Loads the kernel and what `ers web` put into the page, and opens the first screen.

import { loadKernel } from "./engine/kernel.js";
import { parseOptions } from "./engine/options.js";
import { readPolicy } from "./engine/policy_file.js";
import { readReplay } from "./engine/replay.js";
import { tellApart } from "./picture/captions.js";
import { byId, setText } from "./screens/dom.js";
import { setUpDrill } from "./screens/drill.js";
import { faultOf, setUpFiles, tellFaults } from "./screens/files.js";
import { goHome, setUpHome } from "./screens/home.js";
import { setUpLessons } from "./screens/lessons.js";
import { listRules } from "./screens/rules.js";
import { setUpSound } from "./screens/sound.js";
import { watch } from "./screens/viewer.js";

/** @import {Baseline} from "./engine/game.js" */
/** @import {Examples} from "./screens/rules.js" */

/**
 * @typedef {object} Offer one choice of rivals
 * @property {string} id the name under which best games against them are stored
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
 * @property {Offer[]} ladder
 * @property {Offer} retired
 * @property {Offer[]} others
 * @property {(Baseline | string)[]} agents
 * @property {Record<"never" | "reflex" | "fooled", Baseline>} baselines
 * @property {Examples} examples
 * @property {string | null} replay
 */

async function start() {
  /** @type {Content} */
  const content = JSON.parse(byId("content").textContent ?? "");
  await loadKernel(bytesOf(content.kernel));
  const agents = content.agents.map((each) =>
    typeof each === "string" ? readPolicy(bytesOf(each)) : each,
  );
  /** @param {Offer} offer */
  const lineup = ({ id, title, about, ...offer }) => ({
    ...{ id, title, about, options: parseOptions(offer.options) },
    names: tellApart(["You", ...offer.names]),
    rivals: offer.agents.map((number) => agents[number]),
  });
  const { examples, baselines, replay } = content;
  const options = parseOptions(content.options);
  setUpHome(content.ladder.map(lineup), lineup(content.retired), content.others.map(lineup));
  setUpFiles(options);
  setUpLessons(options, examples, baselines, goHome);
  setUpDrill(baselines.fooled);
  setUpSound();
  listRules(options, examples);
  for (const button of document.querySelectorAll(".go-home")) {
    button.addEventListener("click", goHome);
  }
  goHome();
  if (replay) {
    const open = () => watch(readReplay(replay), "Replay", goHome);
    tellFaults([await faultOf("the replay", open)], "replay");
  }
  document.body.dataset.ready = "true";
}

/** @param {string} base64 */
function bytesOf(base64) {
  return Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
}

start().catch((error) => setText("alert", `The game cannot start in this browser: ${error}`));
