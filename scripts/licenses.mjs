import { readdirSync, readFileSync } from 'node:fs';

/** The licences of the packages that these bundled files come from. Packages with the same text share it. */
export function licenses(inputs) {
  const directories = new Set(inputs.flatMap((input) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(input)?.[0] ?? []));
  const headings = new Map();
  for (const directory of [...directories].sort()) {
    const read = (file) => readFileSync(`${directory}/${file}`, 'utf8').trim();
    const { name, version, license } = JSON.parse(read('package.json'));
    const files = readdirSync(directory).filter((file) => /^(licen[cs]e|notice)/i.test(file));
    const text = files.map(read).join('\n\n');
    headings.set(text, `${headings.get(text) ?? ''}==== ${name} ${version} (${license})\n`);
  }
  return Array.from(headings, ([text, heading]) => `${heading}\n${text}\n`).join('\n');
}
