// A game against rivals, and its pause.

import { Game, PERSON } from "../engine/game.js";
import { Match } from "../engine/match.js";
import { closeRaces } from "../engine/outcome.js";
import { judgePresses } from "../engine/presses.js";
import { freshSeed } from "../engine/seeds.js";
import { clock } from "../picture/captions.js";
import { COLOURS } from "../picture/paint.js";
import { LINGER_MS } from "../picture/picture.js";
import { byId, onClick, setText } from "./dom.js";
import { showResults } from "./results.js";
import { slaps } from "./rules.js";
import { soundPress, wakeSpeaker } from "./sound.js";
import { ignoreStraySlaps, present, show } from "./stage.js";

/** @import {Rival} from "../engine/game.js" */
/** @import {Options} from "../engine/options.js" */

/**
 * @typedef {object} Lineup one choice of rivals
 * @property {string} id under which its best games are kept
 * @property {string} title
 * @property {string} about
 * @property {Options} options
 * @property {string[]} names of every seat
 * @property {Rival[]} rivals
 * @property {number} [rung] its place in the ladder, from 1
 * @property {Lineup} [next] the rung above
 */

const READY_MS = 1500;
const REMARK_MS = 1500;
const HOUR_MS = 3_600_000;

/**
 * @param {Lineup} lineup
 * @param {number | null} seconds when the game ends, if nobody has won
 * @param {(lineup: Lineup) => void} climbed is told when the person goes on to other rivals
 */
export function play(lineup, seconds, climbed) {
  const { max_cycles: most, tick_ms: tickMs } = lineup.options;
  const ticks = seconds ? Math.min(most, Math.ceil((1000 * seconds) / tickMs)) : most;
  const options = { ...lineup.options, max_cycles: ticks };
  const deal = { options, seed: freshSeed(), hands: null, first: null };
  const match = new Match(new Game(deal, lineup.names, lineup.rivals));
  const again = (/** @type {Lineup} */ next) => {
    climbed(next);
    play(next, seconds, climbed);
  };
  run(match, () => showResults(match, lineup, seconds, again));
}

/**
 * @param {Match} match
 * @param {() => void} end
 */
function run(match, end) {
  const { table, timeline, replay } = match.game;
  const manual = table.options.flip === "manual";
  const prompt = slaps.arePossible ? "Slap with Space, or tap the table" : "No pile can be slapped";
  let [remark, remarkedOn] = [remarkOn(match), timeline.last];
  /** @type {number | undefined} */
  let endMs;

  const draw = () => {
    const { nowMs, pendingMs, readyInMs } = match;
    if (remarkedOn !== timeline.last) [remark, remarkedOn] = [remarkOn(match), timeline.last];
    const plight = plightOf(match);
    const text = readyInMs ? "Get ready" : (nowMs < remark.untilMs && remark.text) || plight;
    const notice = text ? { text, ink: COLOURS.gold, paper: COLOURS.panel } : undefined;
    const countdown = readyInMs ? readyInMs / READY_MS : undefined;
    present({ timeline, names: replay.names, nowMs, playing: true, pendingMs, notice, countdown });
    const leftMs = table.options.max_cycles * match.tickMs - match.game.timeMs;
    setText("status", leftMs < HOUR_MS ? `${clock(leftMs + 999)} left` : clock(match.game.timeMs));
    setText("title", plight || prompt);
  };
  const resume = () => run(match, end);
  const pause = () => show("paused", { frame: draw, keys: { escape: resume, p: resume } });
  const flip = () => manual && match.flip();

  wakeSpeaker();
  match.pause(READY_MS);
  onClick({ pause, flip, resume, "end-game": end });
  show("play", {
    frame(stamp) {
      match.advance(stamp);
      draw();
      const ended = table.over || timeline.last.out[PERSON];
      endMs = ended ? (endMs ?? match.nowMs + 2 * LINGER_MS) : undefined;
      if (endMs === undefined || match.nowMs <= endMs) return;
      end();
      ignoreStraySlaps();
    },
    press: (stamp) => match.press(stamp) && soundPress(),
    interrupt: pause,
    keys: { escape: pause, p: pause, f: flip },
  });
  byId("flip").hidden = !manual;
}

/**
 * A few words on the latest press.
 * @param {Match} match
 */
function remarkOn(match) {
  const { remark, atMs } = judgePresses(match);
  const lateMs = closeRaces(match.game.timeline).find((race) => race.pressMs === atMs)?.lateMs;
  return { text: lateMs ? `beaten by ${lateMs} ms!` : remark, untilMs: atMs + REMARK_MS };
}

/**
 * What a person without cards can do.
 * @param {Match} match
 */
function plightOf({ game: { timeline, table } }) {
  const { counts, out, lockedOut, over } = timeline.last;
  if (over || counts[PERSON]) return "";
  if (out[PERSON]) return "You are out";
  if (!slaps.arePossible) return "You have no cards";
  if (lockedOut[PERSON]) return "No slaps until this pile is taken";
  return table.options.slap_in ? "Slap a pattern to get back in" : "Win this pile, or you are out";
}
