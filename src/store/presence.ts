// Whether a process of this machine is alive. No timeout is involved: one that is stopped or asleep still counts.
import { execFile } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readFile, rm } from 'node:fs/promises';
import { connect, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import * as z from 'zod';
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

/** Undefined once the process has ended, reaped or not; and on Windows, where a pipe lasts as long as its process. */
async function startOf(pid: number): Promise<string | undefined> {
  if (process.platform === 'win32') return undefined;
  try {
    const [state, started] = await (process.platform === 'linux' ? askProc(pid) : askPs(pid));
    return state?.startsWith('Z') ? undefined : started;
  } catch {
    return undefined;
  }
}

async function askProc(pid: number): Promise<[state: string | undefined, started: string]> {
  const boot = await readFile('/proc/sys/kernel/random/boot_id', 'utf8');
  const stat = await readFile(`/proc/${pid}/stat`, 'utf8');
  // After the command's name come the state, field 3, and in field 22 the start, in ticks since boot.
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  return [fields[0], `${boot.trim()} ${fields[19]}`];
}

async function askPs(pid: number): Promise<[state: string | undefined, started: string]> {
  const env = { LC_ALL: 'C', TZ: 'UTC' };
  const { stdout } = await promisify(execFile)('/bin/ps', ['-o', 'state=', '-o', 'lstart=', '-p', `${pid}`], { env });
  const [state, ...started] = stdout.trim().split(/\s+/);
  return [state, started.join(' ')];
}
