// The end of a game: the person's place, what to play next and, a tap away, figures and files.

import { PERSON } from "../engine/game.js";
import { deckSize } from "../engine/options.js";
import { closeRaces, placings } from "../engine/outcome.js";
import { judgePresses } from "../engine/presses.js";
import { writeReplay } from "../engine/replay.js";
import { clock, counted, shortened } from "../picture/captions.js";
import { SEAT_COLOURS } from "../picture/paint.js";
import { noteScore } from "./bests.js";
import { byId, download, downloadCsv, make, onClick, setFigures, setText, tiles } from "./dom.js";
import { drawHistogram, median } from "./histogram.js";
import { soundWin } from "./sound.js";
import { seatName, show } from "./stage.js";
import { watch } from "./viewer.js";

/** @import {Match} from "../engine/match.js" */
/** @import {Score} from "./bests.js" */
/** @import {Lineup} from "./play.js" */

const RACES_SHOWN = 2;

/**
 * @param {Match} match
 * @param {Lineup} lineup
 * @param {number | null} seconds
 * @param {(lineup: Lineup) => void} deal
 */
export function showResults(match, lineup, seconds, deal) {
  const { table, timeline, replay, timeMs } = match.game;
  const seats = placings(timeline);
  const { place, shared, cards } = seats[PERSON];
  const finished = table.over || timeline.last.out[PERSON];
  const won = finished && place === 1 && !shared;
  const rank = `${place}${["st", "nd", "rd"][place - 1] ?? "th"} of ${seats.length}`;
  setText("results-title", won ? "You win" : shared ? `Tied ${rank}` : rank);
  setText("results-note", `${lineup.title}, ${finished ? "after" : "stopped at"} ${clock(timeMs)}`);
  setText("best", finished ? rememberBest(lineup, seconds, { won, cards, ms: timeMs }) : "");
  byId("results").classList.toggle("won", won);
  listSeats(seats, replay.names);
  const left = timeline.last.pile.length + timeline.last.burnt;
  setText("left-on-pile", left ? `Left on the pile, for nobody: ${counted(left, "card")}` : "");
  listCloseRaces(match);
  listFigures(match);

  const { next } = lineup;
  byId("next-rivals").hidden = !next;
  setText("next-rivals", `Next: ${next?.title}`);
  byId("next-rivals").classList.toggle("primary", won);
  byId("play-again").classList.toggle("primary", !won || !next);
  onClick({
    "play-again": () => deal(lineup),
    "next-rivals": () => next && deal(next),
    "watch-game": () => watch(replay, "Your game", () => show("results")),
    "save-game": () => download(`game-${replay.seed}.json`, writeReplay(replay)),
  });
  byId("more").removeAttribute("open");
  if (won) soundWin();
  show("results");
}

/**
 * @param {Lineup} lineup
 * @param {number | null} seconds
 * @param {Score} score
 */
function rememberBest(lineup, seconds, score) {
  const { before, isBest } = noteScore(lineup, seconds, score);
  if (score.won && lineup.rung && !lineup.next) return "You have beaten the champion!";
  if (!before) return isBest ? `Your best against them is now ${inWords(score, lineup)}.` : "";
  const old = inWords(before, lineup);
  return isBest ? `A new best! It was ${old}.` : `Your best against them is ${old}.`;
}

/**
 * @param {Score} score
 * @param {Lineup} lineup
 */
export function inWords({ won, cards, ms }, { options }) {
  if (!won) return counted(cards, "card");
  const tookAll = cards === deckSize(options);
  return tookAll ? `a win in ${clock(ms)}` : `a win, with ${counted(cards, "card")}`;
}

/**
 * @param {ReturnType<typeof placings>} seats
 * @param {string[]} names
 */
function listSeats(seats, names) {
  const most = Math.max(1, ...seats.map(({ cards }) => cards));
  const rows = [...seats]
    .sort((a, b) => a.place - b.place)
    .map(({ seat, place, cards }) => {
      const style = `width: ${(100 * cards) / most}%; background: ${SEAT_COLOURS[seat]}`;
      const bar = make("span", { className: "bar" }, make("i", { style }));
      const cells = [
        `${place}`,
        seatName(shortened(names[seat], 17), seat),
        bar,
        counted(cards, "card"),
      ];
      const className = seat === PERSON ? "you" : "";
      return make("tr", { className }, ...cells.map((cell) => make("td", {}, cell)));
    });
  byId("standings").replaceChildren(...rows);
}

/** @param {Match} match */
function listCloseRaces(match) {
  const races = closeRaces(match.game.timeline);
  const cards = races.reduce((sum, race) => sum + race.cards, 0);
  byId("close-races").hidden = !races.length;
  setText(
    "close-title",
    `Lost by a hair: ${counted(races.length, "race")}, ${counted(cards, "card")}`,
  );
  const rows = races.slice(0, RACES_SHOWN).map(({ top, seat, lateMs }) => {
    const name = seatName(shortened(match.game.replay.names[seat], 17), seat);
    const how = lateMs ? ` beat you by ${lateMs} ms` : " beat you by lot";
    return make("li", {}, tiles(top), make("span", {}, name, how));
  });
  byId("close-list").replaceChildren(...rows);
}

/** @param {Match} match */
function listFigures(match) {
  const { reactions, patterns, blind, blindWon, false: mistakes } = judgePresses(match);
  const times = reactions.map((reaction) => reaction.reactionMs);
  const won = reactions.filter((reaction) => reaction.won).length;
  setFigures("results-figures", {
    "Patterns answered": `${times.length} of ${patterns}; ${won} won`,
    "Median reaction": times.length ? `${median(times)} ms` : "none",
    "Blind slaps": `${blind}; ${blindWon} won`,
    "Other false slaps": `${mistakes}`,
  });
  drawHistogram("results-chart", times);
  const rows = reactions.map((each) => [each.reactionMs, `${each.won}`, each.cardMs]);
  const file = `times-${match.game.replay.seed}.csv`;
  onClick({ "save-times": () => downloadCsv(file, [["rt_ms", "won", "card_at_ms"], ...rows]) });
}
