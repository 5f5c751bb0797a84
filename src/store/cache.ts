// The snapshot of the fold at the last checkpoint. It is only a cache: on any doubt the facts are replayed.
import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { type Piece, SNAPSHOT_VERSION } from '../core/snapshot';
import { writeAtomic } from '../system/files';
import type { Checkpoint } from './database/protocol';
import { checksum, databasePath, FORMAT_VERSION, snapshotPath, stampOf } from './format';
import { paced } from './paced';
import { Projection } from './projection';

interface Header {
  format: number;
  version: number;
  checkpoint: Checkpoint;
  /** The lines that follow, each a checksum and a piece. */
  pieces: number;
}

/** The snapshot's lines; undefined if a fact was folded while they were being made. */
export async function encodeSnapshot(projection: Projection): Promise<Buffer[] | undefined> {
  const { cursor } = projection;
  const lines: Buffer[] = [];
  for await (const piece of paced(projection.pieces())) {
    const json = JSON.stringify(piece);
    lines.push(Buffer.from(`${checksum(json)} ${json}\n`));
  }
  return projection.cursor === cursor ? lines : undefined;
}

export async function writeSnapshot(workspace: string, checkpoint: Checkpoint, lines: Buffer[]): Promise<void> {
  const header: Header = { format: FORMAT_VERSION, version: SNAPSHOT_VERSION, checkpoint, pieces: lines.length };
  await writeAtomic(snapshotPath(workspace), [Buffer.from(`${JSON.stringify(header)}\n`), ...lines]);
}

function* piecesIn(body: Buffer, count: number): Generator<Piece> {
  let start = 0;
  for (let i = 0; i < count; i++) {
    const [space, end] = [body.indexOf(' ', start), body.indexOf('\n', start)];
    const json = body.subarray(space + 1, end);
    if (end < 0 || body.toString('utf8', start, space) !== checksum(json)) throw new Error('The snapshot is damaged.');
    yield JSON.parse(json.toString());
    start = end + 1;
  }
  if (start !== body.length) throw new Error('The snapshot has more than its header says.');
}

/** Undefined unless the snapshot is whole, is of this version, and was made from the database that is there now. */
export async function readSnapshot(
  workspace: string,
): Promise<{ checkpoint: Checkpoint; projection: Projection } | undefined> {
  try {
    const bytes = await readFile(snapshotPath(workspace));
    const headerEnd = bytes.indexOf('\n');
    const { format, version, checkpoint, pieces }: Header = JSON.parse(bytes.toString('utf8', 0, headerEnd));
    if (format !== FORMAT_VERSION || version !== SNAPSHOT_VERSION || !(await isCurrent(workspace, checkpoint)))
      return undefined;
    return {
      checkpoint,
      projection: await Projection.fromPieces(paced(piecesIn(bytes.subarray(headerEnd + 1), pieces))),
    };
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
