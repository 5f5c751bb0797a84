// Finding calls by what they are, and by what was said in them.
import { readCall } from '../agents/audit';
import type { State } from '../core/state';
import { callRows, listed } from './calls';
import type { Calls } from './contract';
import type { CallFilter } from './query';

/** Each is a file to read, so a search looks inside the newest calls only. */
const MOST_READ = 1000;
const READ_AT_ONCE = 8;

type Finished = State['audit'][number];

/** What the last search found in each call, so that a live page reads only the new ones. */
const lastSearch = new WeakMap<State, { needle: string; found: Map<Finished, boolean> }>();

async function searchTexts(state: State, workspace: string, calls: Finished[], needle: string) {
  const last = lastSearch.get(state);
  const found = last?.needle === needle ? last.found : new Map<Finished, boolean>();
  lastSearch.set(state, { needle, found });
  const unread = calls.filter((call) => !found.has(call)).values();
  const read = async (): Promise<void> => {
    for (const call of unread) {
      const { prompt, response } = await readCall(workspace, call.record);
      found.set(call, `${prompt}\n${response}`.toLowerCase().includes(needle));
    }
  };
  await Promise.all(Array.from({ length: READ_AT_ONCE }, read));
  return found;
}

export async function findCalls(state: State, workspace: string, filter: CallFilter): Promise<Calls> {
  const { call_site, status } = filter;
  const needle = filter.search?.trim().toLowerCase();
  // The finished calls come first, in the audit's order.
  const calls = callRows(state)
    .map((row, place) => ({ row, finished: state.audit[place] }))
    .filter(({ row }) => (!call_site || row.call_site === call_site) && (!status || row.status === status));
  if (!needle) {
    const rows = calls.map(({ row }) => row);
    return listed(rows, filter);
  }
  const readable = calls.flatMap(({ finished }) => finished ?? []);
  const found = await searchTexts(state, workspace, readable.slice(-MOST_READ), needle);
  const rows = calls
    .filter(
      ({ row, finished }) =>
        `${row.id} ${row.cause ?? ''}`.toLowerCase().includes(needle) || (finished && found.get(finished)),
    )
    .map(({ row }) => row);
  return { ...listed(rows, filter), unread: readable.filter((call) => !found.has(call)).length };
}
