import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { appendFileSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import { reprise, startReprise } from '../support/cli';
import { createLab, gain, modelFile } from '../support/lab';
import { forged, freshClone, payloads, readReport, replay } from '../support/reports';
import { commitFiles, gitIn, scratch, writeFiles } from '../support/repository';

const read = (directory, name) => readFileSync(join(directory, name), 'utf8');
const snapshot = (repo) =>
  ['status --porcelain --ignored', 'for-each-ref', 'worktree list'].map((args) => gitIn(repo, ...args.split(' ')));

describe('report and replay', () => {
  describe('of a confirmed run', () => {
    let lab, out, clone;

    before(async () => {
      lab = createLab({ plans: [{ good: gain(10), bad: gain(-10) }, { better: gain(20) }] });
      await reprise(lab.repo, 'run');
      out = (await reprise(lab.repo, 'report', '--json')).data.directory;
      clone = freshClone(lab.repo);
    });

    it('holds in a fresh clone, which it leaves as it was', async () => {
      const objects = gitIn(clone, 'count-objects', '-v');
      const { code, data, said } = await replay(clone, out);
      assert.deepEqual([code, data.verdict, said('warn')], [0, 'confirmed', '']);
      assert.match(said('pass'), /4 commits and 2 diffs.*report\.md, report\.html, trials\.csv, results\.tex/s);
      assert.equal(gitIn(clone, 'count-objects', '-v'), objects);
    });

    it('lists every trial, and has a bundle that git can fetch from', () => {
      const rows = parse(read(out, 'trials.csv'), { columns: true });
      assert.deepEqual(rows.map((row) => `trial ${row.submission_id}`).sort(), lab.diary('trial').sort());
      const other = freshClone(lab.repo);
      gitIn(other, 'fetch', '--quiet', join(out, 'report.bundle'), 'refs/reprise/report/r2-better');
      assert.equal(gitIn(other, 'show', 'FETCH_HEAD:model.json'), '{"gain":20}');
    });

    it('has the same sha256 each time, which another program can recompute', async () => {
      const { sha256 } = readReport(out);
      assert.equal((await reprise(lab.repo, 'report', '--json')).data.sha256, sha256);
      const script = `
        const { sha256, ...report } = JSON.parse(fs.readFileSync('report.json'));
        const sorted = (_, v) => v?.constructor === Object ? Object.fromEntries(Object.entries(v).sort(([a], [b]) => a < b ? -1 : 1)) : v;
        require('crypto').createHash('sha256').update(JSON.stringify(report, sorted)).digest('hex')`;
      assert.equal(execFileSync(process.execPath, ['-p', script], { cwd: out, encoding: 'utf8' }).trim(), sha256);
    });

    it('holds after an editor has saved its files with CRLF and a BOM', async () => {
      const copy = forged(out, () => {});
      writeFiles(copy, { 'report.json': `\ufeff${read(out, 'report.json')}`.replaceAll('\n', '\r\n') });
      writeFiles(copy, { 'report.md': `\ufeff${read(out, 'report.md')}`.replaceAll('\n', '\r\n') });
      assert.equal((await replay(clone, copy)).code, 0);
    });

    const FORGERIES = {
      "a trial's value": [
        (report) => (report.trials[0].metrics.val_acc = 1),
        /trials\[\w+-0001-.*\]\.metrics\.val_acc is 1,/,
      ],
      'the gain': [
        (report) => (report.conclusion.best.gain.val_acc.mean = 99),
        /conclusion\.best\.gain\.val_acc\.mean is 99/,
      ],
      'a value in both its places': [
        (report) => {
          const trial = report.trials.at(-1);
          trial.metrics.val_acc += 0.1;
          payloads(report, 'trial_finished').find((fact) => fact.submission_id === trial.submission_id).metrics =
            trial.metrics;
        },
        /run_finished\.gain\.val_acc\.mean is/,
      ],
      'a diff': [
        (report) => (report.changes[1].diff = report.changes[1].diff.replace('20', '11')),
        /The diff of r2-better was changed: line \d+ reads .*11.* the commit has .*20/,
      ],
      'a tree': [(report) => (payloads(report, 'landed').at(-1).tree = 'f'.repeat(40)), /The tree of r2-better is/],
      'the page': [
        (_, copy) => writeFiles(copy, { 'report.html': read(copy, 'report.html').replace('+', '+1') }),
        /report\.html does not say/,
      ],
      'the bundle': [(_, copy) => appendFileSync(join(copy, 'report.bundle'), 'x'), /report\.bundle was changed/],
      'a missing bundle': [
        (_, copy) => rmSync(join(copy, 'report.bundle')),
        /neither in this clone nor in a report\.bundle/,
      ],
      'a record that makes no sense': [(report) => report.record.reverse(), /no possible run/],
    };
    for (const [name, [change, named]] of Object.entries(FORGERIES)) {
      it(`names ${name}, though the report was sealed again`, async () => {
        const { code, said } = await replay(clone, forged(out, change));
        assert.equal(code, 1);
        assert.match(said('fail'), named);
      });
    }

    it('names the part that was edited without sealing, and then runs nothing', async () => {
      const before = lab.diary().length;
      const copy = forged(out, (report) => (report.environment.machine.memory = '1 TB'), { reseal: false });
      const { code, said } = await replay(clone, copy, '--rerun', '--yes');
      assert.deepEqual([code, lab.diary().length], [1, before]);
      assert.match(said('fail'), /"environment" was changed/);
    });

    it('refuses what is no report, and ids and paths that are none', async () => {
      const refusal = async (copy, ...args) => {
        const { code, stderr } = await replay(clone, copy, ...args);
        assert.equal(code, 2);
        return stderr;
      };
      assert.match(await refusal(scratch()), /no report at/);
      assert.match(await refusal(forged(out, (report) => (report.format = 2))), /newer Reprise/);
      const option = forged(out, (report) => (payloads(report, 'landed')[0].commit = '--help'));
      assert.match(await refusal(option), /record\.\d+\.commit: must be a full git object id/);
      const outside = forged(out, (report, copy) => {
        payloads(report, 'run_started')[0].settings.executor.cwd = 'a/../..';
        for (const name of ['report.md', 'report.html']) rmSync(join(copy, name));
        rmSync(join(copy, 'results.tex'));
      });
      assert.match(await refusal(outside, '--rerun', '--yes'), /executor\.cwd .* leads out of a checkout/);
    });

    it('shows what a rerun would do, and does it only with consent, on fresh seeds', async () => {
      const [before, trials] = [snapshot(clone), lab.diary('trial').length];
      const asked = await replay(clone, out, '--rerun');
      assert.deepEqual([asked.code, lab.diary('trial').length], [2, trials]);
      assert.match(asked.stderr, /\{node\} train\.cjs \{seed\}.*LAB_DIARY=.*--yes/s);

      const { code, data, stderr } = await replay(clone, out, '--rerun', '--yes');
      assert.deepEqual([code, data.rerun.verdict, snapshot(clone)], [0, 'confirmed', before]);
      const seeds = Array.from(stderr.matchAll(/seed (\d+)/g), ([, seed]) => Number(seed));
      assert.equal(lab.diary('trial').length - trials, seeds.length);
      assert.ok(seeds.length >= 6 && !readReport(out).trials.some(({ seed }) => seeds.includes(seed)));
    });

    it("reruns a cluster's run here", async () => {
      const cluster = { poll: { base_ms: 1, max_ms: 1, grace_attempts: 1 }, data: {}, partition: 'gpu' };
      const copy = forged(out, (report, directory) => {
        Object.assign(payloads(report, 'run_started')[0].settings.executor, {
          kind: 'slurm',
          cluster,
          root_dir: lab.repo,
        });
        for (const name of ['report.md', 'report.html', 'results.tex']) rmSync(join(directory, name));
      });
      const before = snapshot(lab.repo);
      const { code, data } = await replay(clone, copy, '--rerun', '--yes');
      assert.deepEqual([code, data.rerun.verdict, snapshot(lab.repo)], [0, 'confirmed', before]);
    });

    it('says when the result does not stand, or cannot be repeated', async () => {
      const scaled = (factor) => `console.log('val acc:', require('./model.json').gain * ${factor} + Math.random())`;
      for (const [script, finding] of [
        [scaled(-1), /does not stand\. On \d+ fresh seeds a side: no_improvement/],
        [scaled(0.4), /does not stand at the size reported/],
        ['throw new Error("no data")', /could not be repeated\. r2-better failed on seed.*no data/s],
      ]) {
        const { code, said } = await replay(clone, out, '--rerun', '--yes', '--', process.execPath, '-e', script);
        assert.equal(code, 1);
        assert.match(said('fail'), finding);
      }
    });

    it("replaces nobody's file", async () => {
      const directory = scratch();
      writeFiles(directory, { 'report.md': 'My thesis' });
      const { code } = await reprise(lab.repo, 'report', '--out', directory);
      assert.deepEqual([code, readdirSync(directory), read(directory, 'report.md')], [2, ['report.md'], 'My thesis']);
    });

    it('is stale once the code or the config has changed, but not for committing the report', async () => {
      commitFiles(lab.repo, { 'paper/report.md': '', 'reprise.json': read(lab.repo, 'reprise.json') });
      assert.equal((await replay(lab.repo, out)).said('warn'), '');
      commitFiles(lab.repo, { 'train.cjs': '' });
      lab.configure({ evidence: { alpha: 0.01 } });
      const { code, said } = await replay(lab.repo, out);
      assert.equal(code, 0);
      assert.match(said('warn'), /The code has changed.*reprise\.json has changed/s);
      assert.equal((await reprise(lab.repo, 'report', '--json')).data.stale.length, 2);
      for (const name of ['report.md', 'report.html', 'results.tex']) assert.match(read(out, name), /Stale/);
    });
  });

  it('keeps secrets and paths out of every file, and hostile text as text', async () => {
    const [inCode, inConfig, inShell] = ['planted-in-code', 'planted-in-config', 'planted-in-shell'];
    const hypothesis = `=1+1 <script>alert(1)</script> \\input{x} 5% & ${inConfig} ${inShell}`;
    const proposals = [
      { hypothesis, ref: 'leaky' },
      { hypothesis: 'Plain', ref: 'plain' },
    ];
    const env = { MY_TOKEN: inConfig, DATA: join(homedir(), 'data') };
    const lab = createLab({ env, config: { proposals, metrics: { deterministic: true } } });
    const leaky = commitFiles(lab.repo, modelFile({ gain: 10, note: inCode }), 'leaky');
    commitFiles(lab.repo, modelFile({ gain: 5 }), 'plain');
    await startReprise(lab.repo, ['run'], { GONE_KEY: inCode }).ended;
    const { data } = await startReprise(lab.repo, ['report', '--json'], { SHELL_SECRET: inShell }).ended;
    assert.deepEqual([data.verdict, data.withheld_commits], ['confirmed', [leaky]]);

    const out = data.directory;
    const clone = freshClone(lab.repo);
    const { code, said } = await replay(clone, out);
    assert.equal(code, 0);
    assert.match(said('warn'), /diff of r1-leaky could not be checked/);
    assert.match((await replay(lab.repo, out)).said('warn'), /hides part of 1 line/);
    gitIn(clone, 'bundle', 'unbundle', join(out, 'report.bundle'));
    const texts = [
      ...data.files.map((name) => read(out, name)),
      gitIn(clone, 'cat-file', '--batch-all-objects', '--batch'),
    ];
    for (const hidden of ['planted-', lab.repo, `${homedir()}/`]) assert.ok(!texts.join().includes(hidden), hidden);

    assert.match(
      parse(read(out, 'trials.csv'), { columns: true }).find((row) => row.commit === leaky).hypothesis,
      /^'=1\+1 </,
    );
    assert.ok(read(out, 'results.tex').includes('\\textbackslash{}input\\{x\\} 5\\% \\& '));
    for (const name of ['report.md', 'report.html'])
      assert.deepEqual(
        read(out, name)
          .match(/(<|&lt;)script/g)
          .includes('<script'),
        false,
      );
    const rerun = await replay(lab.repo, out, '--rerun', '--yes');
    assert.deepEqual([rerun.code, rerun.data.rerun.verdict], [0, 'confirmed']);
  });

  it("is partial, without candidates' holdouts, until the run is finished", async () => {
    const lab = createLab({ config: { budget: { max_trials: 8, soft_ratio: 0.7 } } });
    commitFiles(lab.repo, modelFile({ gain: 500 }), 'better');
    assert.match((await reprise(lab.repo, 'report')).stderr, /No run has started/);
    assert.equal((await reprise(lab.repo, 'compare', 'better')).code, 3);
    const { data } = await reprise(lab.repo, 'report', '--out', scratch(), '--json');
    assert.deepEqual([data.partial, data.verdict], [true, null]);
    assert.ok(readReport(data.directory).trials.some(({ metrics }) => metrics.val_acc > 500));
    for (const name of ['report.json', 'report.md', 'report.html', 'trials.csv', 'results.tex'])
      assert.doesNotMatch(read(data.directory, name), /\b7(499|500)\./);
    assert.match(read(data.directory, 'report.md'), /\*\*Partial\.\*\*/);

    await reprise(lab.repo, 'intents', 'place', 'finish');
    await reprise(lab.repo, 'run');
    const { code, said } = await replay(lab.repo, data.directory);
    assert.deepEqual([code, said('warn')], [0, 'The run has gone on since the report was written.']);
  });

  it('holds for a run that found nothing, and for one whose baseline failed', async () => {
    const lab = createLab({ config: { metrics: { deterministic: true } } });
    commitFiles(lab.repo, modelFile({ gain: -10 }), 'worse');
    for (const [base, opening] of [
      [{ gain: 0 }, /No improvement\./],
      [{ crash: 'always' }, /Partial\..*paused \(baseline failed\)/],
    ]) {
      commitFiles(lab.repo, modelFile(base));
      await reprise(lab.repo, 'compare', 'worse');
      const { directory } = (await reprise(lab.repo, 'report', '--json')).data;
      assert.match(read(directory, 'report.md'), opening);
      assert.equal((await replay(lab.repo, directory)).code, 0);
      assert.match((await replay(lab.repo, directory, '--rerun', '--yes')).stderr, /nothing to rerun/);
    }
  });
});
