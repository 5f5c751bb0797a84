// The facts that answer intents. Like all facts, they are the stored format.
import * as z from 'zod';
import { Intent } from '../intent';
import { Ref } from '../revision';

const text = z.string();
const number = z.number();

export const REQUEST_PAYLOADS = {
  intent_held: z.object({ intent: Intent, ref: Ref.nullable(), expires_at_ms: number }),
  intent_applied: z.object({ intent: Intent }),
  intent_refused: z.object({ intent_id: text, kind: text, reason: text }),
};
