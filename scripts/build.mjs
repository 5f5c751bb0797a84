// Bundles every entry, or only those named as arguments, into dist/.
import { build } from 'esbuild';

const node = { platform: 'node', format: 'cjs', target: 'node20', mainFields: ['module', 'main'] };
const entries = {
  cli: { ...node, entry: 'src/cli/main.ts', banner: { js: '#!/usr/bin/env node' } },
  extension: { ...node, entry: 'src/extension/main.ts', external: ['vscode'] },
  supervisor: { ...node, entry: 'src/supervisor/main.ts' },
  database: { ...node, entry: 'src/store/database/main.ts', loader: { '.wasm': 'binary' } },
  dashboard: { entry: 'webview/main.tsx', platform: 'browser', target: 'es2022', loader: { '.ttf': 'file' } },
};

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(entries);
await Promise.all(
  names.map((name) => {
    const { entry, ...options } = entries[name];
    return build({ entryPoints: { [name]: entry }, outdir: 'dist', bundle: true, minify: true, ...options });
  }),
);
