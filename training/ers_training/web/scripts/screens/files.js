// Files that a person chooses or drops: a replay is shown, and a policy joins the rivals.

import { InputError } from "../engine/checks.js";
import { readPolicy } from "../engine/policy_file.js";
import { readReplay } from "../engine/replay.js";
import { tellApart } from "../picture/captions.js";
import { byId, setText } from "./dom.js";
import { goHome, lineups, offer } from "./home.js";
import { watch } from "./viewer.js";

/** @import {Options} from "../engine/options.js" */
/** @typedef {keyof typeof RIGHT_FILES} Kind */

const MAX_FILE_BYTES = 256 * 2 ** 20;
const RIGHT_FILES = {
  policy: "For a rival, choose a whole copy of policy.safetensors, from a folder of ers train.",
  replay: "For a replay, choose a game's .json file, from “Save the game” or from --save.",
};

/** @param {Options} options the table at which a person's own policy plays */
export function setUpFiles(options) {
  /** @type {(files: Iterable<File>, wanted?: Kind) => Promise<void>} */
  const openAll = async (files, wanted) => {
    const faults = [];
    for (const file of [...files]) {
      faults.push(await faultOf(file.name, () => open(file, options, wanted)));
    }
    tellFaults(faults, wanted); // only now, as opening a good file clears the message
  };
  for (const kind of /** @type {Kind[]} */ (Object.keys(RIGHT_FILES))) {
    const input = /** @type {HTMLInputElement} */ (byId(`${kind}-file`));
    input.onchange = async () => {
      await openAll(input.files ?? [], kind);
      input.value = "";
    };
  }
  addEventListener("dragover", (event) => event.preventDefault());
  addEventListener("drop", (event) => {
    event.preventDefault();
    if (["play", "paused", "drill"].includes(document.body.dataset.screen ?? "")) {
      setText("alert", "End this game first, and then drop the file again.");
    } else {
      openAll(event.dataTransfer?.files ?? []);
    }
  });
}

/**
 * Do something with a person's file. Returns why that failed, or "" if it did not.
 * @param {string} name
 * @param {() => unknown} action
 */
export async function faultOf(name, action) {
  try {
    await action();
    return "";
  } catch (error) {
    return `Cannot play ${name}: ${error instanceof Error ? error.message : error}.`;
  }
}

/**
 * Show a line for each file that failed, and say which file to choose instead.
 * @param {string[]} faults
 * @param {Kind} [wanted]
 */
export function tellFaults(faults, wanted) {
  const advice = wanted ? RIGHT_FILES[wanted] : Object.values(RIGHT_FILES).join(" ");
  if (faults.some(Boolean)) setText("alert", `${faults.filter(Boolean).join("\n")} ${advice}`);
}

/**
 * @param {File} file
 * @param {Options} options
 * @param {Kind} [wanted] what it is taken for, unless it plainly is the other kind
 */
async function open(file, options, wanted) {
  if (file.size > MAX_FILE_BYTES) throw new InputError("it is over the limit of 256 MiB");
  if (/\.(py|ipynb)$/i.test(file.name)) {
    throw new InputError("a browser runs no Python. Meet that policy with ers play --against");
  }
  const bytes = new Uint8Array(await file.arrayBuffer());
  const startsWithLength = bytes.subarray(4, 8).join("") === "0000"; // as safetensors do
  const isPolicy =
    startsWithLength ||
    /\.(safetensors|zip)$/i.test(file.name) ||
    (wanted === "policy" && !decode(bytes).includes('"ers-replay"'));
  if (!isPolicy) return watch(readReplay(decode(bytes)), file.name, goHome);
  const rivals = Array(options.num_players - 1).fill(readPolicy(bytes));
  // Every run's policy has the same name, and a page is not told its folder.
  const stem = file.name.replace(/\.safetensors$/i, "");
  let title = stem;
  for (let n = 1; lineups.some((each) => each.title === title); n++) {
    title = `${stem} ${(n + 10).toString(36).toUpperCase()}`; // B, C, …: seats get the numbers
  }
  const saved = new Date(file.lastModified);
  const about = `saved ${saved.toLocaleString("en", { dateStyle: "medium", timeStyle: "short" })}`;
  const names = tellApart(["You", ...rivals.map(() => title)]);
  offer({ id: `${stem} ${saved.toISOString()}`, title, about, options, names, rivals });
  byId("added-note").hidden = false;
  goHome();
  byId("deal").focus();
}

/**
 * UTF-8, or the UTF-16 that some editors on Windows save.
 * @param {Uint8Array} bytes
 */
function decode(bytes) {
  const encoding = { 255: "utf-16le", 254: "utf-16be" }[bytes[0]] ?? "utf-8";
  return new TextDecoder(encoding).decode(bytes);
}
