// What must not leave this machine in a report: secrets, and where its files are.
import { homedir } from 'node:os';
import { isSecretName, type Redact, redactor } from '../system/secrets';

type Environment = Record<string, string | undefined>;

export const REDACTED = '[redacted]';
export const REPO = '[repo]';
export const HOME = '[home]';

/** Credentials that are known by their form, whether or not a variable holds them. */
const SHAPES = [
  /\bsk-(?=[\w-]{0,80}\d)(?=[\w-]{0,80}[A-Z])[\w-]{20,}/,
  /\b(?:gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{30,}|glpat-[\w-]{20,}|hf_[A-Za-z0-9]{30,})/,
  /\b(?:xox[abprs]-[\w-]{20,}|AIza[\w-]{35}|A[KS]IA[A-Z0-9]{16}\b)/,
  /(?<=:\/\/[^\s:/@]{1,100}:)(?![$<{[])[^\s/@]{3,200}(?=@)/,
].map(({ source }) => source);
const SHAPE = new RegExp(SHAPES.join('|'), 'g');
const ASSIGNED =
  /((?:api|access|auth|secret)[_-]?(?:key|token)|password)(["']?[ \t]{0,4}[:=][ \t]{0,4}["'])(?![$<{[]|[A-Z_]+["'])[^\s"']{8,}(?=["'])/gi;
const PRIVATE_KEY = /(-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----)(.{1,8000}?)(?=-----END|$)/gs;
/** Another's, or one's own on a cluster. */
const ANY_HOME = /(?<![\w.\]-])(?:\/home\/|\/Users\/|[A-Za-z]:\\{1,2}[Uu]sers\\{1,2})[\w.-]+/g;
/** A diff puts a sign before each line, so a secret of several lines is also masked line by line. */
const SHORTEST_LINE = 16;

export interface Redaction {
  /** Masks secrets alone. Text that it changes holds one. */
  secrets: Redact;
  /** Also replaces the repository's path and the home directory. */
  text: Redact;
}

export function withoutHomes(text: string): string {
  return text.replace(ANY_HOME, HOME);
}

/** Puts this machine's paths where a report has their marks. */
export function withLocalPaths(text: string, repo: string): string {
  return text.replaceAll(REPO, () => repo).replaceAll(HOME, homedir);
}

function linesOfSecrets(environments: Environment[]): Environment[] {
  return environments
    .flatMap((env) => Object.entries(env))
    .filter(([name, value]) => isSecretName(name) && value?.includes('\n'))
    .flatMap(([name, value = '']) => value.split(/\r?\n/).map((line) => [name, line] as const))
    .filter(([, line]) => line.length >= SHORTEST_LINE && !line.startsWith('-----'))
    .map(([name, line]) => ({ [name]: line }));
}

function replacerOf(path: string, mark: string): Redact {
  // A root would match every path.
  if (path.length < 4) return String;
  const literal = path.replace(/[^\w/]/g, (sign) => (sign < '\x7f' ? `\\${sign}` : sign));
  const whole = (source: string, flags: string) => new RegExp(`(?<![\\w.\\]-])${source}(?![\\w-])`, flags);
  if (/^([a-z]:|\\)\\/i.test(path)) {
    // Programs print a path of Windows in any letter case, with either slash, or with its backslashes doubled.
    const pattern = whole(literal.replaceAll('\\\\', '(?:/|\\\\{1,2})'), 'gi');
    return (text) => text.replace(pattern, mark);
  }
  const pattern = whole(literal, 'g');
  return (text) => (text.includes(path) ? text.replace(pattern, mark) : text);
}

/** Knows the secrets of this process's environment, and of any others given. */
export function redactionFor(repo: string, ...environments: Environment[]): Redaction {
  const all = [process.env, ...environments];
  const known = redactor(...all, ...linesOfSecrets(all));
  const secrets: Redact = (text) =>
    known(text)
      .replace(PRIVATE_KEY, (_, begin: string, body: string) => begin + body.replace(/\w[\w+/=]{15,}/g, REDACTED))
      .replace(SHAPE, REDACTED)
      .replace(ASSIGNED, `$1$2${REDACTED}`);
  const [inRepo, inHome] = [replacerOf(repo, REPO), replacerOf(homedir(), HOME)];
  return { secrets, text: (text) => withoutHomes(inHome(inRepo(secrets(text)))) };
}

/** A copy of JSON data with every string redacted, keys too. Hashes stay whole, whatever digits a secret has. */
export function redactAll<T>(value: T, redact: Redact): T {
  const seen = new Map<string, string>();
  const text = (given: string): string => {
    const masked = seen.get(given) ?? redact(given);
    seen.set(given, masked);
    return masked;
  };
  const copy = (part: unknown, key = ''): unknown => {
    if (typeof part === 'string')
      return /(commit|tree|sha256)s?$/.test(key) && /^[0-9a-f]+$/.test(part) ? part : text(part);
    if (Array.isArray(part)) return part.map((item) => copy(item, key));
    if (typeof part !== 'object' || part === null) return part;
    return Object.fromEntries(Object.entries(part).map(([name, item]) => [text(name), copy(item, name)]));
  };
  return copy(value) as T;
}

/** What stands in `real` where `shown` has a mark of redaction; undefined if the two differ in anything else. */
export function maskedIn(shown: string, real: string): string[] | undefined {
  if (shown === real) return [];
  const [first = '', ...pieces] = shown.split(/\[(?:redacted|repo|home)\]/);
  if (pieces.length === 0 || !real.startsWith(first)) return undefined;
  const masked: string[] = [];
  let at = first.length;
  for (const [i, piece] of pieces.entries()) {
    const found = i === pieces.length - 1 ? real.length - piece.length : real.indexOf(piece, at);
    if (found < at || !real.startsWith(piece, found)) return undefined;
    masked.push(real.slice(at, found));
    at = found + piece.length;
  }
  return masked;
}
