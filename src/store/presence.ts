// Whether a process of this machine is alive. No timeout is involved: one that is stopped or asleep still counts.
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { rm } from 'node:fs/promises';
import { connect, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import * as z from 'zod';
import { identify } from '../supervisor/processes';
import { hasCode } from '../system/errors';

// A longer socket path is silently cut: at 104 bytes on macOS, and at 108 on Linux.
const MAX_SOCKET_BYTES = 100;

export const Presence = z.object({
  pid: z.int().positive(),
  /** Tells this process from a later one with the same pid. */
  started: z.string().optional(),
  /** It comes from a file and gets deleted, so it can only name a socket of ours. */
  socket: z.string().regex(/[\\/]reprise-[0-9a-f]{16}\.sock$/),
});
export type Presence = z.infer<typeof Presence>;

/** Listens on a socket of its own, which the system closes however this process ends. */
export async function announcePresence(): Promise<{ presence: Presence; withdraw(): Promise<void> }> {
  const socket = socketPath(`reprise-${randomBytes(8).toString('hex')}.sock`);
  const server = createServer((connection) => connection.destroy()).unref();
  await once(server.listen(socket), 'listening');
  return {
    presence: { pid: process.pid, started: await startOf(process.pid), socket },
    withdraw: () => new Promise((resolve) => server.close(() => resolve())),
  };
}

export async function isPresent({ pid, started, socket }: Presence): Promise<boolean> {
  // A live process can be without its socket: temporary files get cleaned away.
  return (await answers(socket)) || (started !== undefined && started === (await startOf(pid)));
}

/** Deletes the socket that a killed process left behind. */
export async function removePresence(presence: Presence): Promise<void> {
  if (!(await isPresent(presence))) await rm(presence.socket).catch(() => {});
}

function socketPath(name: string): string {
  if (process.platform === 'win32') return `\\\\.\\pipe\\${name}`;
  const path = join(tmpdir(), name);
  return Buffer.byteLength(path) <= MAX_SOCKET_BYTES ? path : join('/tmp', name);
}

async function answers(socket: string): Promise<boolean> {
  const connection = connect({ path: socket });
  try {
    await once(connection, 'connect');
    return true;
  } catch (error) {
    // The queue of a stopped process fills up.
    return hasCode(error, 'EAGAIN');
  } finally {
    connection.destroy();
  }
}

/** Undefined once the process has ended; and on Windows, where a pipe lasts as long as its process. */
async function startOf(pid: number): Promise<string | undefined> {
  return process.platform === 'win32' ? undefined : (await identify(pid))?.started;
}
