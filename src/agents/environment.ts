import type { AgentConfig } from '../config/config';

export type Environment = Record<string, string | undefined>;

/** A stored key wins over an inherited one, since it is what a person can change without restarting the editor. */
export function environmentOf(config: AgentConfig, secrets: Record<string, string>): Environment {
  return { ...process.env, ELECTRON_RUN_AS_NODE: undefined, ...secrets, ...config.env };
}
