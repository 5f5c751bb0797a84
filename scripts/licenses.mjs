import { readdirSync, readFileSync } from 'node:fs';

/** The licences of the packages that these bundled files come from, which ask to be passed on with them. */
export function licenses(inputs) {
  const packages = new Set(inputs.flatMap((input) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(input)?.[0] ?? []));
  return [...packages].sort().map(notice).join('\n\n');
}

function notice(directory) {
  const read = (file) => readFileSync(`${directory}/${file}`, 'utf8').trim();
  const { name, version, license } = JSON.parse(read('package.json'));
  const texts = readdirSync(directory).filter((file) => /^(licen[cs]e|notice)/i.test(file));
  return [`==== ${name} ${version} (${license})`, ...texts.map(read)].join('\n\n');
}
