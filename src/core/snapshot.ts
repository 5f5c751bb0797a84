import type { State } from './state';

/** Raise it whenever `State` or `fold` changes, so that older snapshots give way to a replay. */
export const SNAPSHOT_VERSION = 1;

interface Snapshot {
  plain: Record<string, unknown>;
  maps: Record<string, [unknown, unknown][]>;
  sets: Record<string, unknown[]>;
}

/** The state as JSON can hold it. Only its top level has maps and sets. */
export function toSnapshot(state: State): unknown {
  const snapshot: Snapshot = { plain: {}, maps: {}, sets: {} };
  for (const [key, value] of Object.entries(state)) {
    if (value instanceof Map) snapshot.maps[key] = [...value];
    else if (value instanceof Set) snapshot.sets[key] = [...value];
    else snapshot.plain[key] = value;
  }
  return snapshot;
}

export function fromSnapshot(json: unknown): State {
  const { plain, maps, sets } = json as Snapshot;
  return Object.fromEntries([
    ...Object.entries(plain),
    ...Object.entries(maps).map(([key, entries]) => [key, new Map(entries)]),
    ...Object.entries(sets).map(([key, members]) => [key, new Set(members)]),
  ]);
}
