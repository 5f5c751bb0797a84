import { contractMetrics, summarise } from '../core/evidence/comparison';
import { anchorOf, type Candidate, type State } from '../core/state';
import { primaryOf } from './conclusion';
import type { Tree, TreeRow } from './contract';

/** From the race alone, so that rows can be compared with each other; confirmation's trials are in the conclusion. */
export function treeRow(state: State, candidate: Candidate): TreeRow {
  const { race } = candidate.results;
  return {
    candidate_id: candidate.id,
    parent_id: candidate.parent?.parent_id ?? null,
    round: candidate.round,
    phase: candidate.phase,
    verdict: candidate.verdict?.verdict ?? null,
    trials: race.length,
    metrics: summarise(race, contractMetrics(state.settings.metrics)),
    commit: candidate.landed?.commit ?? null,
    reject_reason: candidate.rejection?.reason ?? null,
    reject_detail: candidate.rejection?.detail ?? null,
    statement: candidate.hypothesis.statement,
    gain: candidate.verdict?.gain ?? null,
    no_effect: candidate.verdict?.no_effect ?? false,
  };
}

export function treeOf(state: State): Tree {
  const { commit, frozen, results } = state.baseline;
  return {
    primary: primaryOf(state.settings.metrics),
    baseline: {
      commit,
      frozen: frozen !== null,
      trials: frozen?.trials ?? results.race.length,
      metrics: frozen?.metrics ?? summarise(results.race, contractMetrics(state.settings.metrics)),
    },
    anchor_id: anchorOf(state),
    finalist_id: state.finalist_id,
    winner_id: state.outcome?.verdict === 'confirmed' ? state.finalist_id : null,
    candidates: Array.from(state.candidates.values(), (candidate) => treeRow(state, candidate)),
  };
}
