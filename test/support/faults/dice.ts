/** Every choice of a schedule, from its seed. */
export class Dice {
  /** By name, the chance of each fault at each place where it can strike. */
  rates = {};
  /** How often each has struck. */
  struck = {};

  constructor(private state) {}

  fraction() {
    this.state = (this.state + 0x9e3779b9) | 0;
    let x = Math.imul(this.state ^ (this.state >>> 16), 0x21f0aaad);
    x = Math.imul(x ^ (x >>> 15), 0x735a2d97);
    return ((x ^ (x >>> 15)) >>> 0) / 2 ** 32;
  }

  chance(p) {
    return this.fraction() < p;
  }

  between(least, most) {
    return least + Math.floor(this.fraction() * (most - least + 1));
  }

  pick(items) {
    return items[this.between(0, items.length - 1)];
  }

  strikes(fault) {
    if (!this.rates[fault] || !this.chance(this.rates[fault])) return false;
    this.struck[fault] = (this.struck[fault] ?? 0) + 1;
    return true;
  }
}
