import * as z from 'zod';
import { Values } from './settings';

export const Series = z.object({
  unit: z.string(),
  /** True when the windows are the matches of a `read` rule rather than something that the job declared. */
  derived: z.boolean(),
  windows: z.array(z.object({ index: z.number(), start: z.number(), end: z.number(), metrics: Values })),
});
export type Series = z.infer<typeof Series>;
