// Installs the dependencies unless each is already there at its pinned version.
import { execSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';

const read = (file) => JSON.parse(readFileSync(file, 'utf8'));

function isInstalled([name, version]) {
  const manifest = `node_modules/${name}/package.json`;
  return existsSync(manifest) && read(manifest).version === version;
}

if (!Object.entries(read('package.json').devDependencies).every(isInstalled)) {
  // The flags undo what an outer `npm install --global` or `--omit=dev` passes down. Stdout is kept for results.
  execSync('npm install --no-save --global=false --include=dev --ignore-scripts', { stdio: ['ignore', 2, 2] });
}
