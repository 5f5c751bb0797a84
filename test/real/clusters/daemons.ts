import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { openSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';

/** Starts a server in a process group of its own, and returns what kills that group. */
export function daemon(log, [program, ...args], env = {}) {
  assert.ok(process.env.REPRISE_OWN_NETWORK, 'Run clusters.test.ts, which keeps a cluster off the network.');
  const fd = openSync(log, 'a');
  const child = spawn(program, args, { detached: true, stdio: ['ignore', fd, fd], env: { ...process.env, ...env } });
  const exited = once(child, 'exit');
  return async (signal = 'SIGKILL') => {
    process.kill(-child.pid, signal);
    await exited;
  };
}

/** As `eventually`, for what takes a cluster longer and costs more to ask. A failure to ask counts as no. */
export async function patiently(look) {
  let failure;
  for (const deadline = Date.now() + 180_000; Date.now() < deadline; await setTimeout(300)) {
    try {
      const value = await look();
      if (value) return value;
    } catch (error) {
      failure = error;
    }
  }
  throw new Error(`It never came true: ${look}`, { cause: failure });
}
