// A slap's sound and buzz. The sounds are made here, so that the page needs no files.

import { PERSON } from "../engine/game.js";
import { byId, onClick } from "./dom.js";
import { store, stored } from "./storage.js";

/** @import {News} from "../engine/timeline.js" */

const KEY = "ers-muted-1";
/** @type {AudioContext | undefined} */
let speaker;
let heard = "";

export function setUpSound() {
  const label = () => byId("mute").setAttribute("aria-pressed", `${stored(KEY) === true}`);
  onClick({
    mute() {
      store(KEY, !stored(KEY));
      label();
    },
  });
  label();
  addEventListener("storage", label);
}

/** A browser lets sound start only from a tap or a key, so the one that opens a table calls this. */
export function wakeSpeaker() {
  speaker ??= new AudioContext();
  speaker.resume().catch(() => {}); // a computer without a sound card plays in silence
}

/** Sound and buzz for the person's own slap, at the moment of the press. */
export function soundPress() {
  smack(0.7);
  buzz(20);
}

/**
 * Sound a slap or a collection once, though every frame reports it again.
 * @param {News} news
 */
export function soundNews({ seat, cards, hand, taken }) {
  const key = `${seat} ${cards} ${hand?.stopMs ?? taken?.timeMs}`;
  if (key === heard) return;
  heard = key;
  if (seat !== PERSON) {
    if (hand) smack(0.35);
  } else if (taken) {
    playNotes([659, 880]);
  } else {
    playNotes([147, 110]);
    buzz(120);
  }
}

export function soundWin() {
  playNotes([523, 659, 784, 1047]);
}

/** @param {number} loudness */
function smack(loudness) {
  play(0.09, (s) => loudness * Math.exp(-55 * s) * (Math.random() - 0.5 + 0.6 * sine(130, s)));
}

/** @param {number[]} pitches in hertz */
function playNotes(pitches) {
  /** @type {(hertz: number, seconds: number) => number} */
  const note = (hertz, s) => (s < 0 ? 0 : 0.16 * Math.exp(-12 * s) * sine(hertz, s));
  const at = (/** @type {number} */ s) =>
    pitches.reduce((sum, hertz, n) => sum + note(hertz, s - 0.09 * n), 0);
  play(0.09 * pitches.length + 0.4, at);
}

/**
 * @param {number} hertz
 * @param {number} seconds
 */
function sine(hertz, seconds) {
  return Math.sin(2 * Math.PI * hertz * seconds);
}

/**
 * @param {number} seconds
 * @param {(seconds: number) => number} wave
 */
function play(seconds, wave) {
  if (!speaker || stored(KEY)) return;
  const sampleRate = 22_050;
  const buffer = new AudioBuffer({ length: Math.ceil(seconds * sampleRate), sampleRate });
  buffer.copyToChannel(
    buffer.getChannelData(0).map((_, n) => wave(n / sampleRate)),
    0,
  );
  const source = new AudioBufferSourceNode(speaker, { buffer });
  source.connect(speaker.destination);
  source.start();
}

/** @param {number} ms */
function buzz(ms) {
  if (!stored(KEY)) navigator.vibrate?.(ms); // Safari has no way to buzz
}
