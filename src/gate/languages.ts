import { posix } from 'node:path';

/** `braces` is any other language that comments and continues lines as C does; `other` is read as `key = value`. */
export type Language = 'python' | 'javascript' | 'braces' | 'shell' | 'json' | 'yaml' | 'toml' | 'prose' | 'other';

const EXTENSIONS: [Language, string][] = [
  ['python', 'py pyi pyw'],
  ['javascript', 'js mjs cjs'],
  ['braces', 'ts mts cts jsx tsx c h cc cpp hpp cu cuh rs go java scala swift json5 jsonnet'],
  ['shell', 'sh bash zsh sbatch slurm'],
  ['json', 'json jsonc ipynb'],
  ['yaml', 'yaml yml'],
  ['toml', 'toml ini cfg'],
  ['prose', 'md markdown rst tex'],
  ['other', 'gin r jl lua rb pl'],
];

const BY_EXTENSION = new Map<string, Language>(
  EXTENSIONS.flatMap(([language, names]) => names.split(' ').map((name) => [`.${name}`, language] as const)),
);

/** Undefined for a name that does not say that the file is text. */
export function languageOf(path: string): Language | undefined {
  return BY_EXTENSION.get(posix.extname(path).toLowerCase());
}
