// How a component reaches the host, and stays live.
import { createContext } from 'preact';
import { useContext, useEffect, useMemo, useState } from 'preact/hooks';
import { messageOf } from '../src/system/errors';
import { coalesce } from './coalesce';
import type { HostState, Query, Views } from './contract';
import type { DataSource } from './source';

export interface Host {
  source: DataSource;
  /** A new object whenever a view may have changed. */
  state: HostState;
}

export const HostContext = createContext<Host | null>(null);

export function useHost(): Host {
  const host = useContext(HostContext);
  if (!host) throw new Error('A page was rendered outside the app.');
  return host;
}

export interface Loaded<Data> {
  data?: Data | null;
  error?: string;
}

/** A view, kept up to date. The query is fixed for the component's life: give it a `key` to ask for another. */
export function useView<Q extends Query>(query: Q): Loaded<Views[Q['view']]> {
  const { source, state } = useHost();
  const [loaded, setLoaded] = useState<Loaded<Views[Q['view']]>>({});
  const refresh = useMemo(
    () =>
      coalesce(() =>
        source.fetch(query).then(
          ({ data }) => setLoaded({ data }),
          (error) => setLoaded((last) => ({ ...last, error: messageOf(error) })),
        ),
      ),
    [],
  );
  useEffect(() => void refresh(), [state]);
  return loaded;
}

/** The time, to the second. */
export function useNow(): number {
  const [, setSeconds] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setSeconds((seconds) => seconds + 1), 1000);
    return () => clearInterval(timer);
  }, []);
  return Date.now();
}
