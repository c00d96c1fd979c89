// The canvas over the felt: its size, and the cards on it.

import { COLOURS, disc, fill, placed, stroke, tags } from "./paint.js";
import { pileSpot, shapeFor, TOP_CARD } from "./seating.js";
import { CARD, cardBack, cardFace } from "./sprites.js";

/** @import {Pen, Point, Tag} from "./paint.js" */

export const BACK = -1; // in place of a card: one that lies face down
const MARGIN = 8; // for a card's shadow

export class Felt {
  /** @type {Map<number, HTMLCanvasElement>} each card, drawn once at the present size */
  #sprites = new Map();
  #pixelsPerUnit = 0;
  #shown = "";

  /**
   * @param {HTMLElement} room the space that the table may take
   * @param {HTMLCanvasElement} canvas
   */
  constructor(room, canvas) {
    this.room = room;
    this.canvas = canvas;
    this.pen = /** @type {Pen} */ (canvas.getContext("2d"));
    this.shape = shapeFor(1, 1);
    new ResizeObserver(() => this.fit()).observe(room);
  }

  fit() {
    const { clientWidth, clientHeight } = this.room;
    if (!clientWidth || !clientHeight) return;
    this.shape = shapeFor(clientWidth, clientHeight);
    const { width, height, tall } = this.shape;
    const unit = Math.min(clientWidth / width, clientHeight / height);
    for (const [name, units] of Object.entries({ unit: 1, width, height })) {
      this.room.style.setProperty(`--${name}`, `${units * unit}px`);
    }
    this.room.classList.toggle("tall", tall);
    this.#pixelsPerUnit = unit * devicePixelRatio;
    this.#sprites.clear();
    this.#shown = "";
  }

  /**
   * Clear the canvas, unless it shows the same thing already. Returns whether to draw.
   * @param {unknown[]} content all that the picture depends on
   */
  begin(...content) {
    const key = JSON.stringify(content);
    if (key === this.#shown || !this.#pixelsPerUnit) return false;
    this.#shown = key;
    const [scale, { canvas, pen, shape }] = [this.#pixelsPerUnit, this];
    const [width, height] = [Math.round(shape.width * scale), Math.round(shape.height * scale)];
    if (canvas.width !== width || canvas.height !== height)
      Object.assign(canvas, { width, height });
    pen.resetTransform();
    pen.clearRect(0, 0, width, height);
    pen.setTransform(scale, 0, 0, scale, width / 2, height / 2);
    return true;
  }

  /**
   * @param {number} card
   * @param {Point & {degrees?: number, scale?: number}} at
   */
  card(card, at) {
    const [width, height] = [CARD.width + MARGIN, CARD.height + MARGIN];
    const sprite = this.#sprites.get(card) ?? this.#makeSprite(card, width, height);
    placed(this.pen, at, () => this.pen.drawImage(sprite, -width / 2, -height / 2, width, height));
  }

  /** @param {number[]} cards */
  pile(cards) {
    for (const [index, card] of cards.entries()) this.card(card, pileSpot(index, cards.length));
  }

  /**
   * Words above the pile.
   * @param {Tag} tag
   */
  announce(tag) {
    tags(this.pen, { x: 0, y: -98 }, { size: 16, ...tag });
  }

  /**
   * A ring that closes on the top card as `share` falls from 1 to 0.
   * @param {number} share
   */
  countdown(share) {
    fill(this.pen, `${COLOURS.gold}22`, disc(TOP_CARD, 36));
    stroke(this.pen, COLOURS.black, disc(TOP_CARD, 36), 2);
    stroke(this.pen, COLOURS.black, disc(TOP_CARD, 36 + 130 * share), 7);
    stroke(this.pen, COLOURS.gold, disc(TOP_CARD, 36 + 130 * share), 5);
  }

  /**
   * @param {number} card
   * @param {number} width
   * @param {number} height
   */
  #makeSprite(card, width, height) {
    const scale = this.#pixelsPerUnit * (card === BACK ? 1 : 1.5); // finer, so that it turns well
    const sprite = document.createElement("canvas");
    Object.assign(sprite, { width: Math.ceil(width * scale), height: Math.ceil(height * scale) });
    const pen = /** @type {Pen} */ (sprite.getContext("2d"));
    pen.setTransform(scale, 0, 0, scale, sprite.width / 2, sprite.height / 2);
    if (card === BACK) cardBack(pen);
    else cardFace(pen, card);
    this.#sprites.set(card, sprite);
    return sprite;
  }
}
