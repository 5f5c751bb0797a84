/**
 * The sequential test's schedule, in trials a side. It passes at p below `pass × alpha`, and gives up above `giveUp`.
 * The shares add up to more than one because the looks overlap; together they spend less than alpha.
 */
export const LOOKS = [
  { pairs: 3, pass: 0.08, giveUp: 0.8 },
  { pairs: 5, pass: 0.2, giveUp: 0.6 },
  { pairs: 8, pass: 0.32, giveUp: 0.4 },
  { pairs: 12, pass: 0.36, giveUp: 0.25 },
  { pairs: 16, pass: 0.32, giveUp: 0 },
] as const;

export const FIRST_LOOK = 3;
export const LAST_LOOK = 16;
