// What the dashboard and its host say to each other. Types only.
import type { l10nJsonFormat } from '@vscode/l10n';
import type { CallDetail, Calls, Envelope, Overview, Tree } from '../src/views/contract';

export interface Views {
  overview: Overview;
  tree: Tree;
  calls: Calls;
  call: CallDetail;
}

export type Query = { view: 'overview' } | { view: 'tree' } | { view: 'calls' } | { view: 'call'; id: string };
export type Reply<Q extends Query> = Envelope<Views[Q['view']]>;

/** Each is also the editor command `reprise.<action>`. */
export type Action = 'runDemo' | 'startRun' | 'pause' | 'resume';

export interface HostState {
  /** Null when there is no run to show. `attended` is whether any process is carrying it out. */
  run: { workspace: string; name: string; attended: boolean } | null;
  /** What a person can do now. A read-only host offers nothing. */
  actions: Action[];
}

export type PageMessage =
  { type: 'ready' } | { type: 'query'; id: number; query: Query } | { type: 'action'; action: Action };

export type HostMessage =
  /** The answer to `ready`; nothing is sent before it. */
  | { type: 'welcome'; translations: l10nJsonFormat }
  /** Any view may have changed. The page asks again for those it shows. */
  | { type: 'changed'; state: HostState }
  | { type: 'reply'; id: number; envelope: Reply<Query> }
  | { type: 'failure'; id: number; message: string };
