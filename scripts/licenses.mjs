import { readdirSync, readFileSync } from 'node:fs';

const MIT_TERMS = `Permission is hereby granted, free of charge, to any person obtaining a copy of this software and associated
documentation files (the "Software"), to deal in the Software without restriction, including without limitation the
rights to use, copy, modify, merge, publish, distribute, sublicense, and/or sell copies of the Software, and to permit
persons to whom the Software is furnished to do so, subject to the following conditions:

The above copyright notice and this permission notice shall be included in all copies or substantial portions of the
Software.

THE SOFTWARE IS PROVIDED "AS IS", WITHOUT WARRANTY OF ANY KIND, EXPRESS OR IMPLIED, INCLUDING BUT NOT LIMITED TO THE
WARRANTIES OF MERCHANTABILITY, FITNESS FOR A PARTICULAR PURPOSE AND NONINFRINGEMENT. IN NO EVENT SHALL THE AUTHORS OR
COPYRIGHT HOLDERS BE LIABLE FOR ANY CLAIM, DAMAGES OR OTHER LIABILITY, WHETHER IN AN ACTION OF CONTRACT, TORT OR
OTHERWISE, ARISING FROM, OUT OF OR IN CONNECTION WITH THE SOFTWARE OR THE USE OR OTHER DEALINGS IN THE SOFTWARE.`;

/** Some packages name their licence and ship no copy of it, though the licence asks for one. */
function standardText({ name, license, author }) {
  if (license !== 'MIT' || !author) throw new Error(`${name} ships no licence text, and none is known for it.`);
  return `Copyright (c) ${author.name ?? author}\n\n${MIT_TERMS}`;
}

/** The licences of the packages that these bundled files come from. Packages with the same text share it. */
export function licenses(inputs) {
  const directories = new Set(inputs.flatMap((input) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(input)?.[0] ?? []));
  const headings = new Map();
  for (const directory of [...directories].sort()) {
    const read = (file) => readFileSync(`${directory}/${file}`, 'utf8').trim();
    const manifest = JSON.parse(read('package.json'));
    const { name, version, license } = manifest;
    const files = readdirSync(directory).filter((file) => /^(licen[cs]e|notice)/i.test(file));
    const text = files.map(read).join('\n\n') || standardText(manifest);
    headings.set(text, `${headings.get(text) ?? ''}==== ${name} ${version} (${license})\n`);
  }
  return Array.from(headings, ([text, heading]) => `${heading}\n${text}\n`).join('\n');
}
