import { readCall } from '../agents/audit';
import { type Call, callId, type State } from '../core/state';
import { UsageError } from '../system/errors';
import type { CallDetail, CallRow, Calls } from './contract';
import { type Paging, pageOf } from './query';

function finishedRow(call: State['audit'][number]): CallRow {
  const { call_site, subject, ref, cause, started_at_ms, duration_ms, tokens, usd } = call;
  const status = call.status === 'ok' ? 'ok' : 'model_unavailable';
  return { id: callId(call), call_site, subject, ref, status, cause, started_at_ms, duration_ms, tokens, usd };
}

function runningRow(call: Call): CallRow {
  const { call_site, subject, ref, at_ms: started_at_ms } = call;
  return {
    id: callId(call),
    call_site,
    subject,
    ref,
    status: 'running',
    cause: null,
    started_at_ms,
    duration_ms: 0,
    tokens: 0,
    usd: 0,
  };
}

export function callRows(state: State): CallRow[] {
  const running = [...state.calls.values()].filter((call) => call.running);
  return [...state.audit.map(finishedRow), ...running.map(runningRow)];
}

export function listed(rows: CallRow[], paging: Paging): Calls {
  const sum = (field: keyof Calls['sums']): number => rows.reduce((total, row) => total + row[field], 0);
  const sums = { tokens: sum('tokens'), usd: sum('usd'), duration_ms: sum('duration_ms') };
  return { calls: pageOf(rows, paging), total: rows.length, sums, unread: 0 };
}

export function callsOf(state: State): Calls {
  return listed(callRows(state), {});
}

export async function callOf(state: State, workspace: string, id: string): Promise<CallDetail> {
  const call = state.audit.findLast((entry) => callId(entry) === id);
  if (call) {
    const { prompt, facts, answer_schema, question_id, response, answer, error } = await readCall(
      workspace,
      call.record,
    );
    const question = { prompt, facts, answer_schema, question_id };
    return { ...finishedRow(call), question, response, answer, error: error?.message ?? null };
  }
  const running = [...state.calls.values()].find((entry) => callId(entry) === id);
  if (!running) throw new UsageError(`There is no call ${id}. "reprise dump --calls" lists them.`);
  return { ...runningRow(running), question: null, response: null, answer: null, error: null };
}
