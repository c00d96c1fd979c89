// The table's game in lessons, each learnt at the table. A tap there is only ever a slap.

import { counted } from "../picture/captions.js";
import { Coach } from "./coach.js";
import { byId, onClick, setText } from "./dom.js";
import { falseSlapCost, slaps } from "./rules.js";
import { wakeSpeaker } from "./sound.js";
import { show } from "./stage.js";

/** @import {Baseline} from "../engine/game.js" */
/** @import {Options} from "../engine/options.js" */
/** @import {Examples, Pile} from "./rules.js" */
/** @typedef {Examples["patterns"][0]} Pattern */
/** @typedef {(hands: string[][], how?: Partial<ConstructorParameters<typeof Coach>[2]>) => Coach} Dealer */
/** @typedef {[title: string, teach: (deal: Dealer) => Promise<unknown>]} Lesson */

const RIVAL_MS = 250; // sooner than most people can see a card and answer

/**
 * @param {Options} options
 * @param {Examples} examples
 * @param {Record<"never" | "reflex", Baseline>} baselines
 * @param {() => void} leave
 */
export function setUpLessons(options, examples, baselines, leave) {
  const lessons = syllabus(options, examples, baselines.reflex);
  /** @type {Coach} */
  let coach;
  /** @type {Dealer} */
  const deal = (hands, how) => {
    coach = new Coach(options, hands, { rival: baselines.never, ...how });
    return coach;
  };
  /** @param {number} index */
  const teach = async (index) => {
    if (index === lessons.length) return show("learnt");
    const [title, lesson] = lessons[index];
    setText("title", title);
    setText("status", `${index + 1} of ${lessons.length}`);
    onClick({ skip: () => teach(index + 1) }); // the skipped coach gets no more frames
    if (!index) await deal([[], []]).tell(opening(options));
    await lesson(deal);
    teach(index + 1);
  };
  const learn = () => {
    wakeSpeaker();
    const flip = () => coach.answer("flip");
    onClick({ flip, next: () => coach.answer("next") });
    show("lessons", {
      frame: (stamp) => coach.frame(stamp),
      press: (stamp) => coach.answer("slap", stamp),
      keys: { escape: leave, f: flip },
    });
    teach(0);
  };
  byId("learn").onclick = learn;
}

/**
 * @param {Options} options
 * @param {Examples} examples
 * @param {Baseline} reflex
 * @returns {Lesson[]}
 */
function syllabus(options, { patterns, plain, challenge }, reflex) {
  const sudden = patterns.find((each) => each.sudden);
  /** @type {Lesson[]} */
  const lessons = patterns.map((each) => [capital(each.title), (deal) => pattern(deal, each)]);
  if (plain) lessons.push(["A false slap", (deal) => falseSlap(deal, plain, options)]);
  if (challenge) lessons.push(["A challenge", (deal) => answer(deal, challenge, options)]);
  if (options.flip === "manual") lessons.push(["Your flip", (deal) => flip(deal, options)]);
  if (sudden) lessons.push(["A blind slap", (deal) => blindSlap(deal, sudden, reflex)]);
  return lessons;
}

/** @param {Options} options */
function opening({ flip }) {
  const how =
    flip === "manual" ? "if you wait, yours turn by themselves" : "they turn by themselves";
  return `Players put cards on the pile, one after another: ${how}. Whoever gets them all wins.`;
}

/**
 * @param {Dealer} deal
 * @param {Pattern} example
 */
async function pattern(deal, { title, about, cards, hands }) {
  const coach = deal(hands);
  await coach.turn(cards.length);
  await coach.askToSlap(`This is ${title}: ${about}. Slap it: press Space, or tap the table.`);
  await coach.tell("The first hand on the pile takes it.");
}

/**
 * @param {Dealer} deal
 * @param {Pile} example
 * @param {Options} options
 */
async function falseSlap(deal, { cards, hands }, options) {
  const coach = deal(hands);
  await coach.turn(cards.length);
  await coach.tell("This is no pattern, so keep still. See what happens when the coach does not.");
  await coach.slapFalsely();
  const advice = slaps.arePossible
    ? "Tap the table only for a pattern"
    : "This table has no patterns, so every slap is false";
  await coach.tell(`A false slap ${falseSlapCost(options)}. ${advice}.`);
}

/**
 * @param {Dealer} deal
 * @param {Pile} example
 * @param {Options} options
 */
async function answer(deal, { cards, hands }, { chances, ranks }) {
  const coach = deal([hands[1], hands[0]], { first: 1 });
  const [theirs, yours] = cards.map(rankOf).filter((rank) => rank in chances);
  const given = (/** @type {string} */ rank) => counted(chances[rank], "chance");
  const letters = ranks.filter((rank) => rank in chances).join(" ");
  await coach.turn(1);
  await coach.tell(
    `A letter card (${letters}) is a challenge. This ${theirs} gives you ${given(theirs)} to turn ` +
      "one too. Keep still: your cards turn without a tap.",
  );
  await coach.turn(chances[theirs]);
  await coach.tell(`Your ${yours} answers it. Now the coach is challenged, with ${given(yours)}.`);
  await coach.turn(chances[yours] + 1);
  await coach.tell("No letter card came, so the pile is yours without a slap.");
}

/**
 * @param {Dealer} deal
 * @param {Options} options
 */
async function flip(deal, { ranks }) {
  const coach = deal([[ranks[0]], []], { flip: "manual" });
  await coach.askToFlip("At this table you may turn your own card early. Press F, or Flip.");
  await coach.tell("Your rivals cannot tell when your card will come, but you can.");
}

/**
 * @param {Dealer} deal
 * @param {Pattern} example
 * @param {Baseline} reflex
 */
async function blindSlap(deal, { title, cards, hands }, reflex) {
  const next = rankOf(cards[cards.length - 1]).replace("*", "a joker");
  for (let attempt = 1; ; attempt++) {
    const coach = deal(hands, { rival: reflex, latencyMs: RIVAL_MS, gapMs: 1500 });
    await coach.turn(cards.length - 1);
    if (attempt === 1) {
      await coach.tell("Won cards are not shuffled, so they come round again in the same order.");
    }
    await coach.tell(
      `Say you remember that ${next} is next, which makes ${title}. After Next, don't wait to see ` +
        "it: slap just as the ring closes.",
    );
    const { won, afterMs } = await coach.race();
    if (won) return coach.tell(`${afterMs} ms after the card! Memory beats reflexes.`);
    await coach.tell(
      `${afterMs < 0 ? `${-afterMs} ms too early` : "The coach was first"}. Try again.`,
    );
  }
}

/** @param {string} card as in "10h" */
function rankOf(card) {
  return card.slice(0, -1);
}

/** @param {string} words */
function capital(words) {
  return words[0].toUpperCase() + words.slice(1);
}
