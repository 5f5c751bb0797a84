import type { Artifact } from '../core/facts';
import { callId } from '../core/state';
import { readArtifact, writeArtifact } from '../store/artifacts';
import type { Question } from './question';

/** What is kept of every call. */
export interface CallRecord extends Question {
  status: 'ok' | 'model_unavailable';
  answer: unknown;
  response: string;
  error: { cause: string; message: string } | null;
  /** The edits that a failed implementer left behind. */
  partial_patch?: Artifact;
}

export function fileCall(workspace: string, record: CallRecord): Promise<Artifact> {
  return writeArtifact(workspace, `model_call/${callId(record)}.json`, JSON.stringify(record, null, 1));
}

export async function readCall(workspace: string, artifact: Artifact): Promise<CallRecord> {
  return JSON.parse(await readArtifact(workspace, artifact));
}
