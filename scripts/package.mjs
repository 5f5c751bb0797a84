// Makes the VSIX from what is in dist/: reprise.vsix, or the file named as an argument.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createVSIX } from '@vscode/vsce';

const README = 'out/readme.md';

/** The editor and the marketplace follow only web addresses, so a path is better shown as text. */
function withoutRelativeLinks(markdown) {
  return markdown
    .replace(/^!\[[^\]]*\]\((?!https:)[^)]*\)\s*/gm, '')
    .replace(/\[([^\]]*)\]\((?!https?:|#)([^)#]*)[^)]*\)/g, '$1 (`$2`)');
}

// Given a repository, vsce points the links and the picture at it.
const { repository } = JSON.parse(readFileSync('package.json', 'utf8'));
const readme = readFileSync('README.md', 'utf8');
mkdirSync('out', { recursive: true });
writeFileSync(README, repository ? readme : withoutRelativeLinks(readme));

await createVSIX({
  packagePath: process.argv[2] ?? 'reprise.vsix',
  readmePath: README,
  dependencies: false,
  allowMissingRepository: true,
});
