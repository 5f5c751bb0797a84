import { randomBytes } from 'node:crypto';
import { stat } from 'node:fs/promises';
import { setTimeout } from 'node:timers/promises';
import { Intent } from '../core/intent';
import type { State } from '../core/state';
import { Housekeeping } from '../engine/housekeeping';
import { Inbox } from '../engine/inbox';
import { answeredFile, describeIssues, pendingFile, pendingIntents } from '../engine/intentFiles';
import { createWorkspace } from '../engine/runs';
import type { RunSource } from '../store/history';
import { lockHolder, WorkspaceLockedError } from '../store/lock';
import { openReader, type Reader } from '../store/reader';
import { openWriter } from '../store/writer';
import { hasCode, ifExists, UsageError } from '../system/errors';
import { createAtomic } from '../system/files';

const ANSWER_MS = 2000;

export interface IntentRow {
  intent_id: string;
  kind: string;
  status: 'pending' | 'held' | 'applied' | 'refused';
  reason: string | null;
}

/** Writes the intent's file. The engine applies it at once if it is running, and otherwise when it next starts. */
export async function placeIntent(
  workspace: string,
  fields: { kind: string; [field: string]: unknown },
): Promise<Intent> {
  const intent_id = `${fields.kind}-${randomBytes(4).toString('hex')}`;
  const { data: intent, error } = Intent.safeParse({ intent_id, placed_at_ms: Date.now(), ...fields });
  if (!intent) throw new UsageError(`Not a valid ${fields.kind} intent. ${describeIssues(error)}`);

  const taken = new UsageError(`The intent ${intent.intent_id} exists.`);
  for (const status of ['applied', 'refused'] as const) {
    if (await ifExists(stat(answeredFile(workspace, intent.intent_id, status)))) throw taken;
  }
  await createWorkspace(workspace);
  await createAtomic(pendingFile(workspace, intent.intent_id), `${JSON.stringify(intent, null, 2)}\n`).catch(
    (cause) => {
      throw hasCode(cause, 'EEXIST') ? taken : cause;
    },
  );
  await answerIfFinished(workspace);
  return intent;
}

/** No engine will tick for a finished run again, and an experience must reach the next run. */
async function answerIfFinished(workspace: string): Promise<void> {
  if ((await lockHolder(workspace)) || !(await openReader(workspace)).state?.outcome) return;
  const writer = await openWriter(workspace).catch((error) => {
    if (!(error instanceof WorkspaceLockedError)) throw error;
  });
  if (!writer) return;
  try {
    const [state, inbox] = [writer.state as State, new Inbox(writer)];
    await inbox.consume(state, async () => new Map());
    await writer.commit();
    await new Housekeeping().writeExperiences(workspace, state);
    await inbox.fileAnswered(state);
  } finally {
    await writer.close();
  }
}

export function intentOutcome(
  { state }: RunSource,
  intentId: string,
): { status: 'applied' | 'refused' | 'held'; reason: string | null } | undefined {
  return state?.held.has(intentId) ? { status: 'held', reason: null } : state?.intents.get(intentId);
}

/** The engine's answer, if one is running and gives it promptly. */
export async function awaitIntent(reader: Reader, intentId: string): Promise<ReturnType<typeof intentOutcome>> {
  const deadlineMs = (await lockHolder(reader.workspace)) ? Date.now() + ANSWER_MS : 0;
  await reader.refresh();
  while (!intentOutcome(reader, intentId) && Date.now() < deadlineMs) {
    await setTimeout(20);
    await reader.refresh();
  }
  return intentOutcome(reader, intentId);
}

export async function listIntents({ workspace, state }: RunSource): Promise<IntentRow[]> {
  const rows = new Map<string, IntentRow>();
  for (const [intent_id, outcome] of state?.intents ?? []) rows.set(intent_id, { intent_id, ...outcome });
  for (const [intent_id, { intent }] of state?.held ?? []) {
    rows.set(intent_id, { intent_id, kind: intent.kind, status: 'held', reason: null });
  }
  for (const { id, kind } of await pendingIntents(workspace)) {
    if (!rows.has(id)) rows.set(id, { intent_id: id, kind, status: 'pending', reason: null });
  }
  return [...rows.values()];
}
