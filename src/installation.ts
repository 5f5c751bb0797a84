import { join } from 'node:path';

/** A path inside the installed package. This file sits one level below its root, as source and as a bundle. */
export function installed(...segments: string[]): string {
  return join(__dirname, '..', ...segments);
}

/** In a desktop editor `process.execPath` is Electron, which acts as Node only with this variable. */
export const runtimeEnv: Record<string, string> = process.versions.electron ? { ELECTRON_RUN_AS_NODE: '1' } : {};
