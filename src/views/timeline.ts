// One subject's facts. Reading the database starts a thread, so a live page goes on from where it last read.
import type { Fact } from '../core/facts';
import { type Batch, DamageError } from '../store/format';
import { type Position, readJournal } from '../store/journal';
import { betweenCheckpoints, scanFacts } from '../store/load';
import { parseStored } from '../store/projection';

interface Read {
  subject: string;
  facts: Fact[];
  end: Position;
}

function factsIn({ file, facts }: Batch, subject: string): Fact[] {
  return facts.filter((fact) => fact.candidate_id === subject).map((fact) => parseStored(file, fact));
}

function readAll(workspace: string, subject: string): Promise<Read> {
  return betweenCheckpoints(workspace, async () => {
    const facts: Fact[] = [];
    const end = await scanFacts(workspace, (batch) => facts.push(...factsIn(batch, subject)), subject);
    return { subject, facts, end };
  });
}

/** Undefined if a checkpoint has taken the journal's next facts. Real damage is then found by reading all. */
async function readOn(workspace: string, { subject, facts, end }: Read): Promise<Read | undefined> {
  try {
    const tail = await readJournal(workspace, end);
    return (
      tail && {
        subject,
        facts: facts.concat(tail.commits.flatMap((commit) => factsIn(commit, subject))),
        end: tail.end,
      }
    );
  } catch (error) {
    if (error instanceof DamageError) return undefined;
    throw error;
  }
}

const lastRead = new WeakMap<object, Read>();

/** What was read is kept for as long as `run` lives. */
export async function timelineOf(run: object, workspace: string, subject: string): Promise<Fact[]> {
  const last = lastRead.get(run);
  const read = (last?.subject === subject && (await readOn(workspace, last))) || (await readAll(workspace, subject));
  lastRead.set(run, read);
  return read.facts;
}
