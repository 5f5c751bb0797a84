// A seeded generator that draws the same numbers as NumPy's RandomState (MT19937).
// That is what lets data.mjs rebuild the published data set instead of downloading it.

const WORDS = 624;

export class Random {
  #state = new Int32Array(WORDS);
  #next = WORDS;
  #spareNormal = Number.NaN;

  constructor(seed) {
    const state = this.#state;
    state[0] = seed;
    for (let i = 1; i < WORDS; i++) {
      state[i] = Math.imul(1812433253, state[i - 1] ^ (state[i - 1] >>> 30)) + i;
    }
  }

  /** Uniform in [0, 1), with 53 random bits. */
  uniform() {
    return ((this.#word() >>> 5) * 2 ** 26 + (this.#word() >>> 6)) / 2 ** 53;
  }

  /** Standard normal, by the polar method, which makes two at a time. */
  normal() {
    const spare = this.#spareNormal;
    this.#spareNormal = Number.NaN;
    if (!Number.isNaN(spare)) return spare;
    for (;;) {
      const x = 2 * this.uniform() - 1;
      const y = 2 * this.uniform() - 1;
      const squared = x * x + y * y;
      if (squared >= 1 || squared === 0) continue;
      const scale = Math.sqrt((-2 * Math.log(squared)) / squared);
      this.#spareNormal = x * scale;
      return y * scale;
    }
  }

  /** An integer from 0 to `max`, both included; `max` is at least 1. */
  integer(max) {
    const mask = -1 >>> Math.clz32(max);
    for (;;) {
      const value = this.#word() & mask;
      if (value <= max) return value;
    }
  }

  /** Shuffles `items` in place and returns them. */
  shuffle(items) {
    for (let i = items.length - 1; i > 0; i--) {
      const j = this.integer(i);
      [items[i], items[j]] = [items[j], items[i]];
    }
    return items;
  }

  #word() {
    if (this.#next === WORDS) this.#refill();
    let word = this.#state[this.#next++];
    word ^= word >>> 11;
    word ^= (word << 7) & 0x9d2c5680;
    word ^= (word << 15) & 0xefc60000;
    return word ^ (word >>> 18);
  }

  #refill() {
    const state = this.#state;
    for (let i = 0; i < WORDS; i++) {
      const mixed = (state[i] & 0x80000000) | (state[(i + 1) % WORDS] & 0x7fffffff);
      state[i] = state[(i + 397) % WORDS] ^ (mixed >>> 1) ^ (-(mixed & 1) & 0x9908b0df);
    }
    this.#next = 0;
  }
}
