import * as z from 'zod';
import { Screen } from './screen/settings';

const strings = z.array(z.string());

export const Poll = z.object({ base_ms: z.number(), max_ms: z.number(), grace_attempts: z.number() });
export type Poll = z.infer<typeof Poll>;

export const ClusterSettings = z.object({
  poll: Poll,
  /** For a path of the checkout, where its files are on the nodes. */
  data: z.record(z.string(), z.string()),
  num_cpus: z.number().optional(),
  base_url: z.string().optional(),
  autoscaling: z.boolean().optional(),
  /** Where Ray's nodes keep job directories. */
  metrics_dir: z.string().optional(),
  partition: z.string().optional(),
  account: z.string().optional(),
  flags: strings.optional(),
});
export type ClusterSettings = z.infer<typeof ClusterSettings>;

export const ExecutorSettings = z.object({
  kind: z.enum(['local', 'ray', 'slurm']),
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
  /** There for every kind but `local`. */
  cluster: ClusterSettings.optional(),
});
export type ExecutorSettings = z.infer<typeof ExecutorSettings>;
