// A game against rivals, its pause and its results.

import { Game, PERSON } from "../engine/game.js";
import { Match } from "../engine/match.js";
import { judgePresses } from "../engine/presses.js";
import { writeReplay } from "../engine/replay.js";
import { freshSeed } from "../engine/seeds.js";
import { clock, counted, standing } from "../picture/captions.js";
import { COLOURS } from "../picture/paint.js";
import { LINGER_MS } from "../picture/picture.js";
import { byId, download, downloadCsv, make, onClick, setFigures, setText } from "./dom.js";
import { drawHistogram, median } from "./histogram.js";
import { present, show } from "./stage.js";
import { watch } from "./viewer.js";

/** @import {Rival} from "../engine/game.js" */
/** @import {Options} from "../engine/options.js" */
/** @typedef {{options: Options, names: string[], rivals: Rival[]}} Lineup */

const LEAD_MS = 1500;
const REMARK_MS = 1500;
const HOUR_MS = 3_600_000;

/**
 * @param {Lineup} lineup
 * @param {number} limitMs when the game ends, if nobody has won
 */
export function play(lineup, limitMs) {
  const ticks = Math.min(lineup.options.max_cycles, Math.ceil(limitMs / lineup.options.tick_ms));
  const options = { ...lineup.options, max_cycles: ticks };
  const deal = { options, seed: freshSeed(), hands: null, first: null };
  const match = new Match(new Game(deal, lineup.names, lineup.rivals), LEAD_MS);
  onClick({ "play-again": () => play(lineup, limitMs) });
  run(match);
}

/** @param {Match} match */
function run(match) {
  const { table, timeline, replay } = match.game;
  const manual = table.options.flip === "manual";
  let [judged, judgedAt] = [judgePresses(match), timeline.last];

  const draw = () => {
    const { nowMs, pendingMs } = match;
    if (judgedAt !== timeline.last) [judged, judgedAt] = [judgePresses(match), timeline.last];
    const text = nowMs < 0 ? "Get ready" : nowMs < judged.atMs + REMARK_MS ? judged.remark : "";
    const notice = text ? { text, ink: COLOURS.gold, paper: COLOURS.panel } : undefined;
    present({ timeline, names: replay.names, nowMs, playing: true, pendingMs, notice });
    const leftMs = table.options.max_cycles * match.tickMs - match.game.timeMs;
    setText("status", leftMs < HOUR_MS ? `${clock(leftMs + 999)} left` : clock(match.game.timeMs));
  };
  const pause = () => {
    match.pause();
    show("paused", { frame: draw, keys: { escape: () => run(match), p: () => run(match) } });
  };
  const flip = () => manual && match.flip();

  setText("title", "Slap with Space, or tap the table");
  onClick({ pause, flip, resume: () => run(match), "end-game": () => showResults(match) });
  show("play", {
    frame(stamp) {
      match.advance(stamp);
      draw();
      if (table.over && match.nowMs > match.game.timeMs + 2 * LINGER_MS) showResults(match);
    },
    press: (stamp) => match.press(stamp),
    hidden: pause,
    keys: { escape: pause, p: pause, f: flip },
  });
  byId("flip").hidden = !manual;
}

/** @param {Match} match */
function showResults(match) {
  const { timeline, replay } = match.game;
  const judged = judgePresses(match);
  const times = judged.reactions.map((reaction) => reaction.reactionMs);
  const won = judged.reactions.filter((reaction) => reaction.won).length;
  const [title, holders] = standing(timeline.last, replay.names);
  byId("results-title").replaceChildren(`${title}: `, make("bdi", {}, holders));
  const held = counted(timeline.last.counts[PERSON], "card");
  setText("results-note", `You hold ${held} after ${clock(match.game.timeMs)}.`);
  setFigures("results-figures", {
    "Patterns answered": `${times.length} of ${judged.patterns}; ${won} won`,
    "Median reaction": times.length ? `${median(times)} ms` : "none",
    "Blind slaps": `${judged.blind}; ${judged.blindWon} won`,
    "Other false slaps": `${judged.false}`,
  });
  drawHistogram("results-chart", times);
  const rows = judged.reactions.map((r) => [r.reactionMs, `${r.won}`, r.cardMs]);
  onClick({
    "save-game": () => download(`game-${replay.seed}.json`, writeReplay(replay)),
    "save-times": () =>
      downloadCsv(`times-${replay.seed}.csv`, [["rt_ms", "won", "card_at_ms"], ...rows]),
    "watch-game": () => watch(replay, "Your game", () => showResults(match)),
  });
  show("results");
}
