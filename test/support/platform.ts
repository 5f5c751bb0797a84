import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { quote } from 'shell-quote';

// For tests of what Windows lacks: a POSIX shell, process groups, signals that another process can catch, and the
// moving or deleting of a directory in which a process runs.
const isWindows = process.platform === 'win32';

export const describeOnPosix = (title, suite) => (isWindows ? describe.skip : describe)(title, suite);
export const itOnPosix = (title, test) => (isWindows ? it.skip : it)(title, test);

/** Runs `act` down the product's branches for Windows, on any system. */
export async function asOnWindows(act) {
  const { platform } = process;
  Object.defineProperty(process, 'platform', { value: 'win32' });
  try {
    return await act();
  } finally {
    Object.defineProperty(process, 'platform', { value: platform });
  }
}

/** Installs a Node script as the command `name` in `directory`, behind the shims that npm would write. */
export function installCommand(directory, name, script) {
  const [node, file] = [process.execPath, join(directory, `${name}.cjs`)];
  mkdirSync(directory, { recursive: true });
  writeFileSync(file, script);
  writeFileSync(join(directory, name), `#!/bin/sh\nexec ${quote([node, file])} "$@"\n`, { mode: 0o755 });
  writeFileSync(join(directory, `${name}.cmd`), `@"${node}" "%~dp0${name}.cjs" %*\r\n`);
  return directory;
}
