// The host's side of the database. A thread, unlike a child process, cannot outlive a killed writer and its lock.
import { on } from 'node:events';
import { Worker } from 'node:worker_threads';
import { installed } from '../../installation';
import { DamageError, NewerFormatError, type StoredFact } from '../format';
import type { Checkpoint, Extent, Reply, Request, Update } from './protocol';

export interface DatabaseRead extends Extent {
  batches(): AsyncGenerator<StoredFact[]>;
  close(): Promise<unknown>;
}

/** Opens workspace.db for one pass over its facts, or over those of one subject. */
export async function readDatabase(workspace: string, subject: string | undefined): Promise<DatabaseRead> {
  const { receive, close } = startThread({ kind: 'read', workspace, subject });
  async function* batches(): AsyncGenerator<StoredFact[]> {
    for (let json = await receive<string | null>(); json !== null; json = await receive<string | null>()) {
      yield JSON.parse(json);
    }
  }
  return { ...(await receive<Extent>()), batches, close };
}

/** Replaces workspace.db with one that also holds the journal's facts, up to number `facts`. */
export function updateDatabase(update: Update): Promise<Checkpoint> {
  const { receive, close } = startThread({ kind: 'update', ...update });
  return receive<Checkpoint>().finally(close);
}

function startThread(request: Request) {
  const worker = new Worker(installed('dist', 'database.js'), { workerData: request, execArgv: [] });
  const replies = on(worker, 'message');
  const close = () => worker.terminate();

  async function receive<T>(): Promise<T> {
    const [reply]: [Reply] = (await replies.next()).value;
    if (reply.kind === 'value') {
      // The thread prepares its next answer while this one is used, and no further: memory stays flat.
      worker.postMessage('next');
      return reply.value as T;
    }
    await close();
    throw reply.kind === 'damage'
      ? new DamageError(reply.file, reply.problem)
      : new NewerFormatError(reply.file, reply.version);
  }
  return { receive, close };
}
