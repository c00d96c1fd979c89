// Runs the page's engine under Node. It reads [task, arguments] pairs, and writes their results.

import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { rankOf } from "../../training/ers_training/web/scripts/engine/cards.js";
import { Drill } from "../../training/ers_training/web/scripts/engine/drill.js";
import { Game } from "../../training/ers_training/web/scripts/engine/game.js";
import { loadKernel } from "../../training/ers_training/web/scripts/engine/kernel.js";
import { Match } from "../../training/ers_training/web/scripts/engine/match.js";
import { readPolicy } from "../../training/ers_training/web/scripts/engine/policy_file.js";
import { judgePresses } from "../../training/ers_training/web/scripts/engine/presses.js";
import * as replays from "../../training/ers_training/web/scripts/engine/replay.js";

const hex = (bytes) => Buffer.from(bytes).toString("hex");
const policy = (base64) => readPolicy(new Uint8Array(Buffer.from(base64, "base64")));

function newGame({ deal, rivals }) {
  const replay = replays.readReplay(deal);
  const seated = rivals.map((rival) => (typeof rival === "string" ? policy(rival) : rival));
  return new Game(replay, replay.names, seated);
}

const tasks = {
  /** `moves` has the person's action and latency for each tick. */
  game(setup) {
    const game = newGame(setup);
    const { table } = game;
    const [dealt, course] = [hex(table.tables.data), createHash("sha256")];
    for (const [action, latency] of setup.moves) {
      if (table.over) break;
      game.step(action, latency);
      course.update(table.tables.data);
      course.update(table.observe(table.tick % game.replay.names.length, "known"));
    }
    const [rulebook, replay] = [hex(table.rulebook.data), replays.writeReplay(game.replay)];
    return { rulebook, dealt, course: course.digest("hex"), replay };
  },

  /** `calls` have the time at which each is made, the method and its argument. */
  match(setup) {
    const match = new Match(newGame(setup));
    for (const [now, method, argument] of setup.calls) {
      performance.now = () => now;
      match[method](argument);
    }
    return { replay: replays.writeReplay(match.game.replay), judged: judgePresses(match) };
  },

  replay: (text) => hex(replays.playThrough(replays.readReplay(text)).table.tables.data),

  policy: (base64) => policy(base64).about,

  /** A person who answers each pattern after `reactionMs`, on a phone whose events are `skewMs` off. */
  drill({ reactionMs, seed, fooled, skewMs }) {
    let state = seed;
    Math.random = () => {
      state = (state * 48271) % 2147483647;
      return state / 2147483647;
    };
    crypto.getRandomValues = (words) => words.fill(BigInt(Math.floor(Math.random() * 2 ** 52)));
    const [answers, piles] = [[], []];
    const drill = new Drill(100, fooled, (more) => answers.push(...more));
    let [stamp, shownAt] = [0, 0];
    for (; !drill.done; stamp += 10) {
      const before = drill.trial;
      drill.advance(stamp);
      if (drill.trial !== before) {
        shownAt = stamp;
        piles.push(drill.trial.pile.map(rankOf));
      }
      performance.now = () => stamp + 3;
      const isDue = drill.trial.stimulus === "pattern" && stamp === shownAt + reactionMs;
      if (isDue) drill.press(stamp + skewMs);
    }
    return { answers, piles, seconds: stamp / 1000 };
  },
};

await loadKernel(readFileSync(process.argv[2]));
const results = JSON.parse(readFileSync(0, "utf8")).map(([task, given]) => {
  try {
    return tasks[task](given);
  } catch (error) {
    return { error: error.message, kind: error.constructor.name };
  }
});
process.stdout.write(JSON.stringify(results));
