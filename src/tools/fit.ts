// Keeps a reply within a number of tokens, without a tokenizer.

/** How much a reply may hold: the items of each list, and the characters of each text. */
export interface Room {
  items: number;
  characters: number;
}

const ROOMS: Room[] = [
  { items: 20, characters: 400 },
  { items: 20, characters: 160 },
  { items: 10, characters: 160 },
  { items: 6, characters: 120 },
  { items: 3, characters: 80 },
  { items: 1, characters: 40 },
  { items: 0, characters: 20 },
];

/** A piece is up to four letters, two digits or two marks; any other character counts once for each of its bytes. */
export function estimatedTokens(text: string): number {
  const pieces = text.match(/ ?[A-Za-z][a-z]{0,3}|\d{1,2}|[ -/:-@[-`{-~]{1,2}/g)?.length ?? 0;
  return pieces + Buffer.byteLength(text.replace(/[ -~]/g, ''));
}

/** Six significant digits: more would cost tokens and tell nothing. */
function rounded(_: string, value: unknown): unknown {
  return typeof value === 'number' && !Number.isInteger(value) ? Number(value.toPrecision(6)) : value;
}

/** The roomiest reply that fits. */
export function fitted(mostTokens: number, build: (room: Room) => object): object {
  let text = '';
  for (const room of ROOMS) {
    text = JSON.stringify(build(room), rounded);
    if (estimatedTokens(text) <= mostTokens) break;
  }
  return JSON.parse(text);
}
