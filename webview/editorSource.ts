import * as l10n from '@vscode/l10n';
import type { HostMessage, PageMessage, Query, Reply } from './contract';
import type { DataSource } from './source';

declare function acquireVsCodeApi(): { postMessage(message: PageMessage): void };

type Answer = Extract<HostMessage, { id: number }>;

/** The dashboard's data over the editor's webview channel. */
export function editorSource(): DataSource {
  const editor = acquireVsCodeApi();
  const waiting = new Map<number, (answer: Answer) => void>();
  let lastId = 0;

  return {
    connect(listener) {
      window.addEventListener('message', ({ data: message }: MessageEvent<HostMessage>) => {
        switch (message.type) {
          case 'welcome':
            return l10n.config({ contents: message.translations });
          case 'changed':
            return listener(message.state);
          case 'reply':
          case 'failure':
            waiting.get(message.id)?.(message);
            waiting.delete(message.id);
        }
      });
      editor.postMessage({ type: 'ready' });
    },

    async fetch<Q extends Query>(query: Q) {
      const id = ++lastId;
      const answer = await new Promise<Answer>((resolve) => {
        waiting.set(id, resolve);
        editor.postMessage({ type: 'query', id, query });
      });
      if (answer.type === 'failure') throw new Error(answer.message);
      return answer.envelope as Reply<Q>;
    },

    act: (action) => editor.postMessage({ type: 'action', action }),
  };
}
