// A run's state as it changes: from the engine in this process, or from the workspace's files.
import type { Engine } from '../engine/engine';
import type { RunSource } from '../store/history';
import { lockHolder } from '../store/lock';
import { openReader } from '../store/reader';

// A process that is killed writes nothing, so its absence has to be looked for.
const LOCK_POLL_MS = 2000;

export interface Feed {
  source: RunSource;
  /** Reads what has been written, without waiting to be told of it. */
  refresh(): Promise<unknown>;
  /** Whether any process is carrying out the run. */
  isAttended(): Promise<boolean>;
  /** Calls `onChange` whenever either may have changed, until the returned function is called. */
  watch(onChange: () => void, onError: () => void): () => void;
}

export function engineFeed(engine: Engine): Feed {
  return {
    source: engine,
    refresh: async () => {},
    isAttended: async () => true,
    watch: (onChange) => engine.onChange(onChange),
  };
}

export async function readerFeed(workspace: string): Promise<Feed> {
  const reader = await openReader(workspace);
  return {
    source: reader,
    refresh: () => reader.refresh(),
    isAttended: async () => (await lockHolder(workspace)) !== undefined,
    watch(onChange, onError) {
      const unwatch = reader.watch(onChange, onError);
      const timer = setInterval(onChange, LOCK_POLL_MS);
      return () => {
        clearInterval(timer);
        unwatch();
      };
    },
  };
}
