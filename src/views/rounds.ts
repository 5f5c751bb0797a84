import { anchorOf, type State } from '../core/state';
import type { Rounds } from './contract';

export function roundsOf(state: State): Rounds {
  return {
    anchor_id: anchorOf(state),
    frontier: state.frontier,
    rounds: state.rounds.map(({ round, parents, members, race, closed, reflection }) => ({
      round,
      parents,
      candidates: [...members],
      closed: closed !== null,
      leader_id: race?.leader ?? null,
      improved: closed?.improved ?? false,
      frontier: closed?.frontier ?? [],
      reflection,
    })),
  };
}
