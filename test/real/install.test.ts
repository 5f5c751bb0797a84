// Installs the package outside the checkout, in each way that a person can, and runs the demo from there.
import assert from 'node:assert/strict';
import { execSync } from 'node:child_process';
import { cpSync, existsSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { gitIn, scratch, writeFiles } from '../support/repository';

const root = resolve(__dirname, '..', '..');

// `npm run` passes on its settings and this checkout's programs, which a person's shell would not have.
const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^npm_/.test(name)));
env.PATH = env.PATH.split(delimiter)
  .filter((directory) => !directory.includes('node_modules'))
  .join(delimiter);

function shell(command, cwd) {
  return execSync(command, { cwd, env, encoding: 'utf8', stdio: 'pipe', timeout: 8 * 60_000 });
}

/** A repository of the working tree as it is now, with nothing installed or built. */
function freshClone() {
  const clone = scratch();
  const files = gitIn(root, 'ls-files', '-z', '--cached', '--others', '--exclude-standard').split('\0');
  for (const file of files.filter((file) => file && existsSync(join(root, file))))
    cpSync(join(root, file), join(clone, file));
  gitIn(clone, 'init', '--quiet');
  gitIn(clone, 'add', '--all');
  gitIn(clone, 'commit', '--quiet', '--message', 'Reprise');
  return clone;
}

function installGlobally(source) {
  const prefix = scratch();
  shell(`npm install --global --prefer-offline --prefix "${prefix}" ${source}`, scratch());
  return join(prefix, process.platform === 'win32' ? '' : 'bin', 'reprise');
}

function assertDemoConfirms(reprise) {
  const { data } = JSON.parse(shell(`"${reprise}" demo --json`, scratch()));
  assert.deepEqual([data.reproduction.verdict, data.verdict], ['reproduced', 'confirmed']);
}

describe('the installed package', function () {
  this.timeout(15 * 60_000);
  let clone: string;
  let url: string;

  before(() => {
    clone = freshClone();
    url = `git+${pathToFileURL(clone)}`;
  });

  it('runs the demo from the tarball of `npm pack`, which holds only what it needs', () => {
    const [{ filename, files }] = JSON.parse(shell('npm pack --json', clone));
    const unexpected = files
      .map(({ path }) => path)
      .filter((path) => !/^(dist|domains|prompts|l10n)\/|^(package\.json|README\.md|LICENSE)$/.test(path));
    assert.deepEqual(unexpected, []);
    assertDemoConfirms(installGlobally(`"${join(clone, filename)}"`));
  });

  it('runs the demo from a git URL, as a dependency', () => {
    const project = scratch();
    writeFiles(project, { 'package.json': '{}' });
    shell(`npm install --prefer-offline "${url}"`, project);
    assertDemoConfirms(join(project, 'node_modules', '.bin', 'reprise'));
  });

  it('runs the demo from a git URL, globally', () => {
    assertDemoConfirms(installGlobally(`--install-links "${url}"`));
  });
});
