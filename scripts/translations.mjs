// The editor loads one bundle for a language; l10n/ keeps a file for each part, named <part>.<language>.json.
import { readdirSync, readFileSync } from 'node:fs';

export function translations() {
  const bundles = {};
  for (const file of readdirSync('l10n').sort()) {
    const language = /^\w+\.([\w-]+)\.json$/.exec(file)?.[1];
    if (language) bundles[language] = { ...bundles[language], ...JSON.parse(readFileSync(`l10n/${file}`, 'utf8')) };
  }
  return Object.entries(bundles).map(([language, bundle]) => ({
    path: `dist/bundle.l10n.${language}.json`,
    contents: JSON.stringify(bundle),
  }));
}
