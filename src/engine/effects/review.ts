import type { State } from '../../core/state';
import type { Completion, Context } from '../context';

export async function reviewRequest(
  _context: Context,
  _state: State,
  _intentId: string,
  _signal: AbortSignal,
): Promise<Completion> {
  return { facts: () => [] };
}
