import type { EventType, Fact, Payload } from '../facts';
import type { Arm, State } from '../state';

export type Fold<T extends EventType> = (state: State, payload: Payload<T>, fact: Fact) => void;
export type Folds = { [T in EventType]?: Fold<T> };

export function noResults(): Arm['results'] {
  return { race: [], repeat: [], confirm: [], screen: [] };
}

/** Forgets the subject's queued trials, and marks those in flight as no longer wanted. */
export function abandonTrials(state: State, subject: string): void {
  state.queue = state.queue.filter((order) => order.subject !== subject);
  for (const trial of state.trials.values()) if (trial.subject === subject) trial.stale = true;
}
