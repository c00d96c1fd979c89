// Colours, lettering and shapes on a canvas. The colours are those of the desktop table.

/** @typedef {CanvasRenderingContext2D} Pen */
/** @typedef {{x: number, y: number}} Point */
/** @typedef {{text: string, ink: string, paper: string, size?: number}} Tag */

export const COLOURS = {
  panel: "#1a2330",
  rim: "#35435a",
  white: "#f6f3ea",
  grey: "#9fadc0",
  gold: "#f5c451",
  alarm: "#c93524",
  shade: "#0d3a2b",
  black: "#1c2029",
  ember: "#ffb38a",
};
export const SEAT_COLOURS = [
  ...["#56b4e9", "#ff9457", "#c79bff", "#ff86b3"],
  ...["#b5dd5a", "#5fe0cf", "#e0c9a6", "#8f9fff"],
];
const SANS = 'system-ui, "Segoe UI", Roboto, sans-serif';

/**
 * @param {Point} from
 * @param {Point} to
 * @param {number} share
 */
export function between(from, to, share) {
  return { x: from.x + (to.x - from.x) * share, y: from.y + (to.y - from.y) * share };
}

/**
 * A motion's progress from 0 to 1, gentle at both ends.
 * @param {number} elapsedMs
 * @param {number} durationMs
 */
export function eased(elapsedMs, durationMs) {
  const share = Math.min(1, Math.max(0, elapsedMs / durationMs));
  return share * share * (3 - 2 * share);
}

/**
 * Draw with the origin at `at`, turned clockwise and scaled.
 * @param {Pen} pen
 * @param {Point & {degrees?: number, scale?: number}} at
 * @param {() => void} draw
 */
export function placed(pen, { x, y, degrees = 0, scale = 1 }, draw) {
  pen.save();
  pen.translate(x, y);
  pen.rotate((degrees * Math.PI) / 180);
  pen.scale(scale, scale);
  draw();
  pen.restore();
}

/**
 * @param {Pen} pen
 * @param {string} colour
 * @param {string | Path2D} outline a path, as in SVG
 */
export function fill(pen, colour, outline) {
  pen.fillStyle = colour;
  pen.fill(new Path2D(outline));
}

/**
 * A line with round ends.
 * @param {Pen} pen
 * @param {string} colour
 * @param {string | Path2D} line
 * @param {number} width
 */
export function stroke(pen, colour, line, width) {
  Object.assign(pen, { strokeStyle: colour, lineWidth: width, lineCap: "round" });
  pen.stroke(new Path2D(line));
}

/**
 * The outline of a box with round corners, about its middle.
 * @param {Point} middle
 * @param {number} width
 * @param {number} height
 * @param {number} radius
 */
export function box({ x, y }, width, height, radius) {
  const [across, down, r] = [width - 2 * radius, height - 2 * radius, radius];
  const bend = `a${r} ${r} 0 0 1`;
  return (
    `M${x - across / 2} ${y - height / 2}h${across}${bend} ${r} ${r}v${down}${bend} ${-r} ${r}` +
    `h${-across}${bend} ${-r} ${-r}v${-down}${bend} ${r} ${-r}z`
  );
}

/**
 * @param {Point} middle
 * @param {number} radius
 */
export function disc(middle, radius) {
  return box(middle, 2 * radius, 2 * radius, radius);
}

/**
 * One line of text. If it is wider than `room`, it loses its middle.
 * @param {Pen} pen
 * @param {string} text
 * @param {Point} at
 * @param {{size: number, ink: string, bold?: boolean, align?: CanvasTextAlign, room?: number}} how
 */
export function write(pen, text, { x, y }, { size, ink, bold, align = "center", room = 1e3 }) {
  const font = `${bold ? 700 : 400} ${size}px ${SANS}`;
  Object.assign(pen, { font, fillStyle: ink, textAlign: align, textBaseline: "middle" });
  const letters = [...text];
  let shown = text;
  for (let kept = Math.min(20, letters.length >> 1); pen.measureText(shown).width > room; kept--) {
    shown = `${letters.slice(0, kept).join("")}…${kept ? letters.slice(-kept).join("") : ""}`;
  }
  pen.fillText(shown, x, y);
}

/**
 * Labels in rounded boxes, side by side about `middle`.
 * @param {Pen} pen
 * @param {Point} middle
 * @param {Tag[]} listed
 */
export function tags(pen, middle, ...listed) {
  const widths = listed.map(({ text, size = 14 }) => {
    pen.font = `700 ${size}px ${SANS}`;
    return pen.measureText(text).width + 1.4 * size;
  });
  let left = middle.x - widths.reduce((sum, width) => sum + width + 6, -6) / 2;
  for (const [index, { text, ink, paper, size = 14 }] of listed.entries()) {
    const at = { x: left + widths[index] / 2, y: middle.y };
    fill(pen, paper, box(at, widths[index], 1.8 * size, 0.9 * size));
    write(pen, text, { x: at.x, y: at.y + 1 }, { size, ink, bold: true });
    left += widths[index] + 6;
  }
}
