import type { Action, HostState, Query, Reply } from './contract';

/** All that the pages know of their host. */
export interface DataSource {
  fetch<Q extends Query>(query: Q): Promise<Reply<Q>>;
  /** Calls the listener once connected, and then whenever a view may have changed. */
  connect(listener: (state: HostState) => void): void;
  act(action: Action): void;
}
