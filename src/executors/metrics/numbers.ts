/** A finite number, or why there is none. `text` is what stood in its place. */
export type Reading = number | { problem: string; text?: string };

/** Every reading of one metric in order, of which the last one counts. */
export class Readings {
  last: Reading | undefined;
  /** NaN where there was no number. Undefined once there are too many for a series. */
  values: number[] | undefined = [];

  add(reading: Reading): void {
    this.last = reading;
    if (this.values?.length === MOST_WINDOWS) this.values = undefined;
    this.values?.push(typeof reading === 'number' ? reading : Number.NaN);
  }
}

export const MOST_WINDOWS = 100_000;
export const NOT_A_NUMBER = 'is not a finite number';

/** Digits and all that can stand between them. Whether they make one number is decided afterwards. */
const NUMERAL = /^[-+−]?\.?\d(?:\d|[.,_'’\u00a0\u202f]\d)*(?:\.?e[-+−]?\d+)?/i;
const PLAIN = /^[-+]?\d*(?:\.\d*)?(?:e[-+]?\d+)?$/i;
const GROUPED = /^[-+]?[1-9]\d{0,2}([,_'’\u00a0\u202f])\d{3}(?:\1\d{3})*(?:\.\d+)?$/;
const THOUSAND_OR_FRACTION = /^[-+]?[1-9]\d{0,2},\d{3}$/;
const DECIMAL_COMMA = /^[-+]?\d+,\d+(?:e[-+]?\d+)?$/i;
const GROUPED_BY_POINTS = /^[-+]?[1-9]\d{0,2}(?:\.\d{3})+,\d+$/;
const LIST = /^([-+]?\d*\.\d+),[\d.,]+(?:e[-+]?\d+)?$/i;
/** What makes the digits before it mean something else: 1.2k, 0x1F, 1.#INF. */
const CHANGES_MEANING = /^(?:[kKMGB]\b|x[\da-fA-F]|\.#)/;

export function numeralAt(text: string): string {
  return NUMERAL.exec(text)?.[0] ?? '';
}

/** The number that `text` starts with, as in `81.5%`, `0.93.` or `3.59e-02 +/- 1.8e-03`. */
export function leadingNumber(written: string): Reading {
  const text = written.trim();
  const found = numeralAt(text);
  if (!found || CHANGES_MEANING.test(text.slice(found.length))) return { problem: NOT_A_NUMBER, text };
  const plain = withoutSeparators(found.replaceAll('−', '-'));
  if (plain === undefined) return { problem: 'can be read as more than one number', text };
  return Number.isFinite(Number(plain)) ? Number(plain) : { problem: NOT_A_NUMBER, text };
}

/** The number that is all of `text`, but for a percent sign. */
export function wholeNumber(text: string): Reading {
  return /^\s*%?$/.test(text.slice(numeralAt(text).length)) ? leadingNumber(text) : { problem: NOT_A_NUMBER, text };
}

function withoutSeparators(numeral: string): string | undefined {
  if (PLAIN.test(numeral)) return numeral;
  if (THOUSAND_OR_FRACTION.test(numeral) || GROUPED_BY_POINTS.test(numeral)) return undefined;
  if (GROUPED.test(numeral)) return numeral.replace(/[^-\d.]/g, '');
  if (DECIMAL_COMMA.test(numeral)) return numeral.replace(',', '.');
  return LIST.exec(numeral)?.[1];
}
