// Times on the browser's clock, which are called stamps.

export const STALL_MS = 250; // after a longer wait for a frame, a card may have gone unseen

/**
 * When a press happened, on the clock of the frames. Some phones stamp events on another clock, so
 * a stamp that is far from the latest frame gives way to the time at which the event arrived.
 * @param {number} stamp the event's own
 * @param {number} frameStamp
 */
export function datePress(stamp, frameStamp) {
  const isNear = (/** @type {number} */ each) => Math.abs(each - frameStamp) <= STALL_MS;
  return [stamp, performance.now()].find(isNear) ?? frameStamp;
}
