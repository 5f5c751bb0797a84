import type { State } from '../state';

/** The held requests that the automatic reviewer is to answer. */
export function awaitingReview(_state: State): string[] {
  return [];
}
