import * as z from 'zod';
import { Screen } from './screen/settings';

const strings = z.array(z.string());

export const ExecutorSettings = z.object({
  kind: z.enum(['local']),
  command: strings,
  evaluate: strings.nullable(),
  screen: Screen.optional(),
  root_dir: z.string(),
  metrics_required: z.boolean(),
  env: z.record(z.string(), z.string()),
  pass_env: strings,
  num_gpus: z.number(),
  cwd: z.string(),
  /** Slot n runs on `devices[n % devices.length]`. */
  devices: strings,
  slots: z.number(),
});
export type ExecutorSettings = z.infer<typeof ExecutorSettings>;
