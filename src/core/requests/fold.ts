import type { Folds } from '../fold/fold';

export const requestFolds = {
  intent_held(state, held) {
    state.held.set(held.intent.intent_id, held);
  },
  intent_applied(state, { intent }) {
    state.held.delete(intent.intent_id);
    state.intents.set(intent.intent_id, { kind: intent.kind, status: 'applied', reason: null });
    if (intent.kind === 'finish' && state.stop) {
      state.test_ended = true;
      state.queue = [];
    }
  },
  intent_refused(state, { intent_id, kind, reason }) {
    state.held.delete(intent_id);
    state.intents.set(intent_id, { kind, status: 'refused', reason });
  },
} satisfies Folds;
