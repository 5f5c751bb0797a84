// What the editor calls to run the tests.
import { join } from 'node:path';
import Mocha from 'mocha';

export async function run(): Promise<void> {
  const mocha = new Mocha({ timeout: 90_000, slow: 90_000, color: false, failZero: true, bail: true });
  for (const name of ['suite.js', 'agents.js']) mocha.addFile(join(__dirname, name));
  const failures = await new Promise<number>((resolve) => mocha.run(resolve));
  if (failures > 0) throw new Error(`${failures} failed in the extension host.`);
}
