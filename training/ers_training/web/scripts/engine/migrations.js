// What older policy files left unsaid, as in `ers_agents.migrations`.

import { facts } from "./kernel.js";

/** @import {Tensor} from "./layers.js" */

/**
 * Today's metadata for a policy file of any version.
 * @param {Record<string, any>} about
 * @param {Map<string, Tensor>} tensors
 * @returns {Record<string, any>}
 */
export function migratePolicy(about, tensors) {
  if (about.version >= 3) return about;
  const decide = about.version < 2 ? "tick" : about.decide;
  const inputs = tensors.get("dense.0.weight")?.shape[0] ?? 0;
  let kind = "plain";
  if ([...tensors.keys()].some((name) => name.startsWith("memory."))) kind = "counting";
  else if (decide === "tick") kind = "plain";
  else if (tensors.has("embed.weight")) kind = "recurrent";
  else if (!tensors.has("lstm.weight") && inputs > facts.widths[about.observation]) {
    kind = "stacking";
  }
  return { ...about, decide, kind, core: "lstm" };
}
