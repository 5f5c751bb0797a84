import assert from 'node:assert/strict';
import { join } from 'node:path';
import { KEY, only } from '../../support/agents/bench';
import { startServer } from '../../support/agents/server';
import { startReprise } from '../../support/cli';
import { scratch } from '../../support/repository';
import { KINDS } from './kinds';

describe('reprise demo --agent', function () {
  this.timeout(300_000);
  const prompts = [];
  let server: Awaited<ReturnType<typeof startServer>>;
  before(async () => {
    server = await startServer(({ body }) => {
      prompts.push(JSON.stringify(body));
      return { status: 401, error: { type: 'authentication_error', message: 'Not this key.' } };
    });
  });
  after(() => server.close());

  function demo(kind, variables = {}) {
    const directory = join(scratch(), 'demo');
    const { env } = kind.setUp({ url: server.url, repo: directory });
    return startReprise('.', ['demo', directory, '--agent', kind.name], only({ ...env, ...variables })).ended;
  }

  for (const kind of KINDS) {
    it(`says what ${kind.name} lacks, before anything is made or asked`, async () => {
      const asked = prompts.length;
      const { code, stderr } = await demo(kind);
      assert.deepEqual([code, prompts.length], [2, asked]);
      assert.match(stderr, /has no login and no key|is not set/);
    });
  }

  it('asks the agent for a plan, and calls nothing prepared', async () => {
    const { code, stdout, stderr } = await demo(KINDS[0], { ANTHROPIC_API_KEY: KEY.value });
    assert.equal(code, 3);
    assert.match(prompts[0], /model\.mjs/);
    assert.match(stdout, /round_plan.*Not this key/s);
    assert.doesNotMatch(stdout + stderr, /prepared/);
  });
});
