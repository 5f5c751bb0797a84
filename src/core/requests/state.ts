import type { Payload } from '../facts';

export interface IntentOutcome {
  kind: string;
  status: 'applied' | 'refused';
  reason: string | null;
}

export interface RequestState {
  intents: Map<string, IntentOutcome>;
  held: Map<string, Payload<'intent_held'>>;
}

export function noRequests(): RequestState {
  return { intents: new Map(), held: new Map() };
}
