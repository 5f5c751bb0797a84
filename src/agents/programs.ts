// The agent CLIs, as a person installs them and logs in to them.
export const CLI_KINDS = ['claude', 'codex', 'dsh'] as const;
export type CliKind = (typeof CLI_KINDS)[number];

interface Program {
  install: string;
  /** Any of these variables stands in for a login. */
  keys: string[];
  /** The arguments with which it exits 0 only if it is logged in. */
  status?: string[];
  login: string;
}

export const PROGRAMS: Record<CliKind, Program> = {
  claude: {
    install: 'npm install -g @anthropic-ai/claude-code',
    keys: ['ANTHROPIC_API_KEY', 'ANTHROPIC_AUTH_TOKEN', 'CLAUDE_CODE_OAUTH_TOKEN'],
    status: ['auth', 'status'],
    login: 'Run "claude auth login", or set ANTHROPIC_API_KEY.',
  },
  codex: {
    install: 'npm install -g @openai/codex',
    keys: ['CODEX_API_KEY'],
    status: ['login', 'status'],
    login: 'Run "codex login", set CODEX_API_KEY, or name your provider\'s variable in key_env.',
  },
  dsh: {
    install: 'npm install -g @deepseek-ai/dsh',
    keys: ['DEEPSEEK_API_KEY'],
    login: 'Set DEEPSEEK_API_KEY.',
  },
};
