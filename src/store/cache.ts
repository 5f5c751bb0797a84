// The snapshot of the fold at the last checkpoint. It is only a cache: on any doubt the facts are replayed.
import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { SNAPSHOT_VERSION } from '../core/snapshot';
import { writeAtomic } from '../system/files';
import type { Checkpoint } from './database/protocol';
import { checksum, databasePath, FORMAT_VERSION, snapshotPath, stampOf } from './format';
import { Projection } from './projection';

interface Header {
  format: number;
  version: number;
  checkpoint: Checkpoint;
  checksum: string;
}

export async function writeSnapshot(workspace: string, checkpoint: Checkpoint, projection: string): Promise<void> {
  const body = Buffer.from(projection);
  const header: Header = { format: FORMAT_VERSION, version: SNAPSHOT_VERSION, checkpoint, checksum: checksum(body) };
  await writeAtomic(snapshotPath(workspace), Buffer.concat([Buffer.from(`${JSON.stringify(header)}\n`), body]));
}

/** Undefined unless the snapshot is whole, is of this version, and was made from the database that is there now. */
export async function readSnapshot(
  workspace: string,
): Promise<{ checkpoint: Checkpoint; projection: Projection } | undefined> {
  try {
    const bytes = await readFile(snapshotPath(workspace));
    const headerEnd = bytes.indexOf('\n');
    const header: Header = JSON.parse(bytes.toString('utf8', 0, headerEnd));
    const body = bytes.subarray(headerEnd + 1);
    if (header.format !== FORMAT_VERSION || header.version !== SNAPSHOT_VERSION) return undefined;
    if (!(await isCurrent(workspace, header.checkpoint)) || header.checksum !== checksum(body)) return undefined;
    return { checkpoint: header.checkpoint, projection: Projection.parse(body.toString()) };
  } catch {
    return undefined;
  }
}

async function isCurrent(workspace: string, checkpoint: Checkpoint): Promise<boolean> {
  const file = databasePath(workspace);
  if ((await stampOf(file)) === checkpoint.stamp) return true;
  // A copy has another stamp and the same bytes.
  const hash = createHash('sha256');
  for await (const chunk of createReadStream(file, { highWaterMark: 1 << 20 })) hash.update(chunk);
  return hash.digest('hex') === checkpoint.sha256;
}
