import { cp, readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { createRepositoryFrom } from '../git/repository';
import { installed } from '../installation';
import { ifExists, UsageError } from '../system/errors';

/** Makes the example repository in a new or empty directory. One that already holds it is left to be resumed. */
export async function createDemo(directory: string): Promise<void> {
  const entries = (await ifExists(readdir(directory))) ?? [];
  if (entries.length === 0) {
    await cp(installed('domains', 'mnist1d', 'example'), directory, { recursive: true });
    return createRepositoryFrom(directory, 'Train the logistic model of MNIST-1D');
  }
  const config = await ifExists(readFile(join(directory, 'reprise.json'), 'utf8'));
  if (entries.includes('.git') && config?.includes('"mnist1d"')) return;
  throw new UsageError(`${directory} is not empty. Give the demo a new directory.`);
}
