// What a person or an agent waits for, beside the time that Node takes to start.
import { connect, disconnectAll } from '../../test/support/agents/mcp';
import { type Figure, reprise, sideBySide, timed } from './measure';
import { createProject } from './project';
import { runOf } from './runs';

async function elapsed(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

export async function* commands(): AsyncGenerator<Figure> {
  const { repo, branches } = createProject({ branches: 100 });
  reprise(repo, 'compare', ...branches);
  const server = await connect(repo, 'observer', { REPRISE_WORKSPACE: await runOf(10_000) });
  const status = () =>
    elapsed(async () => {
      const reply = await server.call('status');
      if (reply.isError || !reply.data) throw new Error(JSON.stringify(reply));
    });
  const waits = {
    '`--version`': () => reprise(repo, '--version').ms,
    '`report` of 100 candidates': () => reprise(repo, 'report').ms,
    '`mcp`, until it answers': () => elapsed(() => connect(repo)),
    '`reprise_status` at 10000 candidates': status,
  };
  const [node, ...values] = await sideBySide(5, () => timed(process.execPath, ['-e', '0']), ...Object.values(waits));
  await disconnectAll();
  for (const [i, work] of Object.keys(waits).entries()) {
    yield { work, unit: 'ms', value: values[i], against: ['empty Node', node] };
  }
}
