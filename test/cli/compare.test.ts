import assert from 'node:assert/strict';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { dump, eventually, reprise, startReprise } from '../support/cli';
import { createLab, modelFile } from '../support/lab';
import { commitFiles, gitIn, writeFiles } from '../support/repository';

describe('compare', () => {
  it('races refs in one round with no surface or model, and counts earlier tests of the same baseline', async () => {
    const lab = createLab({ config: { surface: undefined, rounds: { candidates_per_round: 1 } } });
    const commit = commitFiles(lab.repo, modelFile({ gain: 10 }), 'idea/wide');
    commitFiles(lab.repo, modelFile({ gain: -10 }), 'idea-wide');
    commitFiles(lab.repo, modelFile({ crash: 'always' }), 'broken');
    const { code, data } = await reprise(lab.repo, 'compare', 'idea/wide', 'idea-wide', 'broken', 'main', '--json');
    assert.deepEqual(
      [code, data.verdict, data.best.commit, data.caveats.earlier_finalists],
      [0, 'confirmed', commit, 0],
    );
    const { candidates } = await dump(lab.repo, '--tree');
    assert.deepEqual(
      candidates.map((row) => [row.candidate_id, row.reject_reason ?? row.verdict]),
      [
        ['r1-idea-wide', 'improved'],
        ['r1-idea-wide-2', 'regressed'],
        ['r1-broken', 'trial_failed'],
        ['r1-main', 'duplicate'],
      ],
    );
    assert.equal(gitIn(lab.repo, 'worktree', 'list').split('\n').length, 1);

    const again = await reprise(lab.repo, 'compare', 'idea/wide', '--json');
    assert.deepEqual([again.envelope.workspace.at(-1), again.data.caveats.earlier_finalists], ['2', 1]);
  });

  it('exits 0 with no_improvement, 1 when nothing could be compared, and 2 for an unknown ref', async () => {
    const lab = createLab({ config: { metrics: { deterministic: true } } });
    commitFiles(lab.repo, modelFile({ gain: -10 }), 'worse');
    const unknown = await reprise(lab.repo, 'compare', 'worse', 'nope');
    assert.deepEqual(
      [unknown.code, /nope is not a commit/.test(unknown.stderr), existsSync(lab.workspace)],
      [2, true, false],
    );
    const worse = await reprise(lab.repo, 'compare', 'worse', '--json');
    assert.deepEqual(
      [worse.code, worse.data.verdict, worse.data.best, worse.data.spend.trials],
      [0, 'no_improvement', null, 2],
    );
    assert.equal((await reprise(lab.repo, 'compare', 'main')).code, 1);
  });

  it('pauses, naming the file, when linked data changes in mid-run', async () => {
    const lab = createLab({
      files: { '.gitignore': 'data/' },
      config: { runner: { link: ['data'] } },
      env: { LAB_SLEEP_MS: '400' },
    });
    commitFiles(lab.repo, modelFile({ gain: 10 }), 'better');
    writeFiles(lab.repo, { 'data/val.csv': '1,2' });
    const run = startReprise(lab.repo, ['compare', 'better', '--json']);
    await eventually(() => existsSync(join(lab.workspace, 'artifacts', 'links.json')));
    writeFiles(lab.repo, { 'data/val.csv': '1' });
    const { code, data } = await run.ended;
    assert.deepEqual([code, data.pause.reason], [3, 'links_changed']);
    assert.match(data.pause.message, /data\/val\.csv/);
    writeFiles(lab.repo, { 'data/val.csv': '1,2' });
    assert.equal((await reprise(lab.repo, 'run', '--resume', '--json')).data.verdict, 'confirmed');
  });

  it("keeps only the leaders' files when told to", async () => {
    const command = ['{node}', '-e', 'fs.writeFileSync("weights", ""); process.argv[2] = 1; require("./train.cjs")'];
    const config = { executor: { command }, metrics: { deterministic: true }, runner: { keep_outputs: 'leaders' } };
    const lab = createLab({ config });
    commitFiles(lab.repo, modelFile({ gain: 10 }), 'better');
    commitFiles(lab.repo, modelFile({ gain: -10 }), 'worse');
    await reprise(lab.repo, 'compare', 'better', 'worse');
    const { jobs } = (await reprise(lab.repo, 'jobs', 'list', '--json')).data;
    const kept = jobs.filter(({ directory }) => readdirSync(directory).includes('outputs'));
    assert.deepEqual([jobs.length, kept.map((job) => job.candidate_id)], [3, ['_baseline', 'r1-better']]);
  });
});
