// The game in five lessons, each learnt by doing it.

import { Coach } from "./coach.js";
import { onClick, setText } from "./dom.js";
import { show } from "./stage.js";

/** @import {Baseline} from "../engine/game.js" */
/** @typedef {(hands: string[], how?: Partial<ConstructorParameters<typeof Coach>[1]>) => Coach} Dealer */

const RIVAL_MS = 250; // sooner than most people can see a card and answer

/**
 * @param {Record<"never" | "reflex", Baseline>} baselines
 * @param {() => void} leave
 */
export function learn(baselines, leave) {
  const lessons = Object.entries({
    "A double": double,
    "A sandwich": sandwich,
    "A false slap": falseSlap,
    "A challenge": challenge,
    "A blind slap": (/** @type {Dealer} */ deal) => blindSlap(deal, baselines.reflex),
  });
  /** @type {Coach} */
  let coach;
  /** @type {Dealer} */
  const deal = (hands, how) => {
    coach = new Coach(hands, { rival: baselines.never, ...how });
    return coach;
  };
  /** @param {number} index */
  const teach = async (index) => {
    if (index === lessons.length) return show("learnt");
    const [title, lesson] = lessons[index];
    setText("title", title);
    setText("status", `${index + 1} of ${lessons.length}`);
    onClick({ skip: () => teach(index + 1) }); // a coach that gets no more frames never goes on
    await lesson(deal);
    teach(index + 1);
  };
  teach(0);
  show("lessons", {
    frame: (stamp) => coach.frame(stamp),
    press: (stamp) => coach.press(stamp),
    keys: { escape: leave },
  });
}

/** @param {Dealer} deal */
async function double(deal) {
  const coach = deal(["4c 7h 2s 9d", "7s 5d 3h"]);
  coach.say("Players turn cards onto the pile, one after another. Whoever gets them all wins.");
  await coach.turn(3);
  coach.say("Two cards of one rank in a row are a double. Slap it: press Space, or tap the table.");
  await coach.slap();
  coach.say("The first hand on the pile takes it.");
  await coach.settle();
}

/** @param {Dealer} deal */
async function sandwich(deal) {
  const coach = deal(["5d 5c 2s", "8s 3h 9c"]);
  coach.say("There is one more pattern. Watch.");
  await coach.turn(3);
  coach.say("Two of one rank with a card between them are a sandwich. Slap it.");
  await coach.slap();
  coach.say("Yours again.");
  await coach.settle();
}

/** @param {Dealer} deal */
async function falseSlap(deal) {
  const coach = deal(["6h 2c 4d 8s", "9s 3d 5h"]);
  coach.say("What if you get it wrong?");
  await coach.turn(2);
  coach.say("A 6 and a 9 make no pattern. Slap anyway, to see what it costs.");
  await coach.slap();
  coach.say("A false slap burns one of your cards: it goes under the pile. Press to go on.");
  await coach.settle();
  await coach.go();
}

/** @param {Dealer} deal */
async function challenge(deal) {
  const coach = deal(["3d Js 8c", "Qh 6c 4s"], { first: 1 });
  coach.say("Letter cards (J, Q, K and A) start a challenge.");
  await coach.turn(1);
  coach.say("A queen gives you 2 chances to turn a letter card of your own. Press to turn them.");
  await coach.go();
  await coach.turn(2);
  coach.say("A jack! Now the coach must answer, with 1 chance. (K gives 3, A gives 4.) Press.");
  await coach.go();
  await coach.turn(2);
  coach.say("No letter card, so the pile is yours without a slap.");
  await coach.settle();
  await coach.settle();
}

/**
 * @param {Dealer} deal
 * @param {Baseline} reflex
 */
async function blindSlap(deal, reflex) {
  const table = { rival: reflex, latencyMs: RIVAL_MS, gapMs: 1000 };
  let coach = deal(["8h", "8s 3d 5c 2h"], table);
  coach.say("Cards that you win are not shuffled. Remember these two.");
  await coach.turn(2);
  coach.say("Slap. Those two 8s will be your only cards.");
  await coach.slap();
  coach.say("Now they come back, in the same order.");
  await coach.turn(2);
  coach.say(
    "Your other 8 is next: a sandwich. Don't wait to see it. Press to start, and slap just " +
      "as it turns, one second later.",
  );
  await coach.go();
  for (;;) {
    const { won, afterMs } = await coach.race();
    const fault = afterMs < 0 ? `${-afterMs} ms too early.` : "The coach was first.";
    if (won) coach.say(`${afterMs} ms after the card! Memory beats reflexes. Press to finish.`);
    else coach.say(`${fault} Slap just as the card turns. Press to try again.`);
    await coach.settle();
    await coach.go();
    if (won) return;
    coach = deal(["8h 8s", "3d 5c 2h"], table);
    coach.say("Your other 8 is the third card. Slap just as it turns.");
    await coach.turn(2);
  }
}
