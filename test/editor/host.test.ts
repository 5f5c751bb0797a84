// Runs the suites of host/ inside a real extension host.
import { join, resolve } from 'node:path';
import { runTests } from '@vscode/test-electron';
import { build } from 'esbuild';
import { scratch } from '../support/repository';
import { CODE_SERVER } from './support/codeServer';
import { createProject } from './support/project';

const root = resolve(__dirname, '..', '..');

describe(`in the extension host of ${CODE_SERVER ? 'code-server' : 'desktop VS Code'}`, () => {
  it('passes its suites', async () => {
    const outdir = join(root, 'out', 'host');
    await build({
      entryPoints: ['index.ts', 'suite.ts', 'agents.ts'].map((name) => join(__dirname, 'host', name)),
      outdir,
      bundle: true,
      platform: 'node',
      external: ['vscode', 'mocha'],
    });
    await runTests({
      vscodeExecutablePath: CODE_SERVER && join(__dirname, 'support', 'shim.cjs'),
      extensionDevelopmentPath: root,
      extensionTestsPath: join(outdir, 'index.js'),
      launchArgs: [createProject(), `--user-data-dir=${scratch()}`],
    });
  }).timeout(10 * 60_000);
});
