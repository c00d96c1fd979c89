// Seeds as `ers_env.seeds` makes them, so that a rival draws what it would draw in Python.

// BLAKE2b (RFC 7693). Browsers have no such hash of their own.
const START = [
  ...[0x6a09e667f3bcc908n, 0xbb67ae8584caa73bn, 0x3c6ef372fe94f82bn, 0xa54ff53a5f1d36f1n],
  ...[0x510e527fade682d1n, 0x9b05688c2b3e6c1fn, 0x1f83d9abfb41bd6bn, 0x5be0cd19137e2179n],
];
const ORDERS = [
  ...["0123456789abcdef", "ea489fd61c02b753", "b8c052fdae367194", "7931dcbe265a40f8"],
  ...["905724afe1bc683d", "2c6a0b834d75fe19", "c51fed4a0763928b", "db7ec13950f4862a"],
  ...["6fe9b308c2d714a5", "a2847615fb9e3cd0"],
];
const QUARTETS = ["048c", "159d", "26ae", "37bf", "05af", "16bc", "278d", "349e"];
const ROUNDS = 12;

export function freshSeed() {
  return crypto.getRandomValues(new BigUint64Array(1))[0] >> 16n;
}

/**
 * @param {bigint} gameSeed
 * @param {number} seat
 */
export function policySeed(gameSeed, seat) {
  return shortHash(`${gameSeed}/${seat}`) >> 1n;
}

/**
 * The 8-byte digest of a text that fits one block.
 * @param {string} text
 */
function shortHash(text) {
  const block = new BigUint64Array(16);
  const { written } = new TextEncoder().encodeInto(text, new Uint8Array(block.buffer));
  const first = START[0] ^ 0x01010008n; // no key, and 8 bytes of digest
  const words = BigUint64Array.of(first, ...START.slice(1), ...START);
  words[12] ^= BigInt(written);
  words[14] = ~words[14]; // the last block
  /** @type {(word: bigint, bits: bigint) => bigint} */
  const turned = (word, bits) => (word >> bits) | (word << (64n - bits));
  for (let round = 0; round < ROUNDS; round++) {
    const order = digits(ORDERS[round % ORDERS.length]);
    for (const [index, [a, b, c, d]] of QUARTETS.map(digits).entries()) {
      for (const half of [0, 1]) {
        words[a] += words[b] + block[order[2 * index + half]];
        words[d] = turned(words[d] ^ words[a], half ? 16n : 32n);
        words[c] += words[d];
        words[b] = turned(words[b] ^ words[c], half ? 63n : 24n);
      }
    }
  }
  return first ^ words[0] ^ words[8];
}

/** @param {string} hexadecimal */
function digits(hexadecimal) {
  return [...hexadecimal].map((digit) => Number.parseInt(digit, 16));
}
