type Environment = Record<string, string | undefined>;

const SECRET_NAME = /(^|[^a-z])(key|token|secret|password)($|[^a-z])/i;
// Masking a value such as "1" or "true" would mangle every log and hide nothing.
const SHORTEST_SECRET = 6;

// One set for the whole process, like the environment that it speaks of.
const declared = new Set<string>();

/** From now on this variable is a secret, whatever its name looks like. */
export function declareSecret(name: string): void {
  declared.add(name);
}

export function isSecretName(name: string): boolean {
  return SECRET_NAME.test(name) || declared.has(name);
}

/** The environment for candidate code, and the names that were kept from it. */
export function withoutSecrets(env: Environment, passed: string[]): { env: Environment; withheld: string[] } {
  const withheld = Object.keys(env).filter((name) => isSecretName(name) && !passed.includes(name));
  return { env: Object.fromEntries(Object.entries(env).filter(([name]) => !withheld.includes(name))), withheld };
}

export type Redact = (text: string) => string;

/** Masks the value of every secret variable in these environments, as typed and as JSON would escape it. */
export function redactor(...environments: Environment[]): Redact {
  const secrets = environments
    .flatMap((env) => Object.entries(env))
    .flatMap(([name, value]) => (isSecretName(name) && value && value.length >= SHORTEST_SECRET ? [value] : []))
    .flatMap((value) => [value, JSON.stringify(value).slice(1, -1)])
    .sort((a, b) => b.length - a.length);
  return (text) => secrets.reduce((masked, secret) => masked.replaceAll(secret, '[redacted]'), text);
}
