import { type Draft, draft, WORKSPACE } from '../facts';
import type { State } from '../state';
import type { Rule } from './rule';

/** Nothing once the linked paths are known to be as they were for every finished trial; else the way there. */
export function awaitLinks(state: State): Draft[] | undefined {
  const { fingerprint, requested, changed, good_at_trial } = state.links;
  if (state.settings.runner.link.length === 0) return undefined;
  if (requested) return [];
  const isGood = fingerprint && changed.length === 0 && good_at_trial === state.finished_jobs;
  return isGood ? undefined : [draft(WORKSPACE, 'links_check_requested', {})];
}

/** Takes the fingerprint once the baseline is frozen, and looks again when a pause for a change is lifted. */
export const secureLinks: Rule = (state) => {
  const isDue = state.baseline.frozen && (!state.links.fingerprint || state.links.changed.length > 0);
  return (isDue && awaitLinks(state)) || [];
};
