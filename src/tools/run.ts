// The run as a tool sees it.
import { configRedactor } from '../agents/create';
import { NewestRun } from '../operations/newestRun';
import { requireConfig } from '../operations/workspace';
import type { RunSource } from '../store/history';
import type { Redact } from '../system/secrets';
import type { Caller } from './tool';

// An agent asks again and again, so each call reads only the facts that are new.
const followed = new Map<string, NewestRun>();

export function runOf({ place }: Caller): Promise<RunSource> {
  const key = JSON.stringify(place);
  const run = followed.get(key) ?? new NewestRun(place);
  followed.set(key, run);
  return run.source();
}

/** A config that cannot be read still leaves the environment's secrets to mask. */
export async function redactorOf({ place, host }: Caller): Promise<Redact> {
  return configRedactor(await requireConfig(place).catch(() => undefined), await host?.secrets?.());
}
