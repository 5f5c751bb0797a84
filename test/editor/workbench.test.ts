// The packaged extension, installed in code-server and used as a person would. Each group is one story, in order.
import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { lockHolder } from '../../src/store/lock';
import { openReader } from '../../src/store/reader';
import { formatGain, formatValue } from '../../src/views/format';
import { view } from '../../src/views/view';
import { commitFiles, gitIn, writeFiles } from '../support/repository';
import { CODE_SERVER, type CodeServer, startCodeServer } from './support/codeServer';
import { createProject, holdTrials, MARKUP } from './support/project';
import { until } from './support/until';
import { Workbench } from './support/workbench';

const vsix = resolve(__dirname, '..', '..', 'reprise.vsix');

(CODE_SERVER ? describe : describe.skip)('the VSIX in code-server (needs REPRISE_CODE_SERVER)', function () {
  this.timeout(6 * 60_000);
  let server: CodeServer;
  let ui: Workbench;

  const status = (text) => ui.dashboard.getByRole('status').getByText(text, { exact: true });
  const region = (name) => ui.dashboard.getByRole('region', { name });
  const activity = () => ui.dashboard.getByRole('list', { name: 'Running now' });
  const button = (name) => ui.dashboard.getByRole('button', { name, exact: true });
  const notification = (text) => ui.page.locator('.notification-list-item-message', { hasText: text });
  const open = (folder) => ui.page.goto(`${server.url}?${new URLSearchParams(folder ? { folder } : { ew: 'true' })}`);

  async function start(askForTrust) {
    server = await startCodeServer({ vsix, askForTrust });
    ui = new Workbench(server.page);
  }

  afterEach(async function () {
    if (this.currentTest.state !== 'failed') return;
    await ui.page.screenshot({ path: resolve(__dirname, '..', '..', 'out', 'failure.png') });
  });

  describe('the demo, in a window without a folder', () => {
    const workspace = () => {
      const storage = join(server.globalStorage, 'reprise.reprise');
      return join(storage, readdirSync(storage)[0], '.reprise', 'runs', '1');
    };
    const read = async (name, id?) => (await view(await openReader(workspace()), name, id)).data;

    before(async () => {
      await start(false);
      await open(undefined);
      await ui.icon.click();
      await ui.widenSidebar();
    });
    after(() => server?.stop());

    it('welcomes, and says why Start Run cannot work yet', async () => {
      await ui.sidebar.getByRole('button', { name: 'Run Demo' }).waitFor();
      await ui.command('Reprise: Open Dashboard');
      await ui.dashboard.getByRole('heading', { name: 'No run yet' }).waitFor();
      await ui.capture('empty');
      await button('Start Run').click();
      await notification('Open a folder that has a reprise.json').waitFor();
      await ui.command('Notifications: Clear All Notifications');
      await ui.command('View: Close All Editors');
    });

    it('starts from the palette and opens the dashboard, with no node on PATH', async () => {
      await ui.command('Reprise: Run Demo');
      await status('Running').waitFor();
      await ui.dashboard.getByText('prepared; every number is measured').waitFor();
      const { pid } = await lockHolder(workspace());
      const path = /(?:^|\0)PATH=([^\0]*)/.exec(readFileSync(`/proc/${pid}/environ`, 'utf8'))[1];
      assert.deepEqual(
        path.split(delimiter).filter((directory) => existsSync(join(directory, 'node'))),
        [],
      );
    });

    it('pauses from the palette, and shows how things stand', async () => {
      await region('Leader').getByText('r1-mlp').waitFor();
      await ui.command('Reprise: Pause');
      await status('Paused').waitFor();
      await activity().getByText('Nothing is running.').waitFor();
      assert.equal((await read('conclusion')).pause.reason, 'requested');
      await ui.dashboard.getByText('Reproduced', { exact: true }).waitFor();
      await ui.dashboard.getByText(/About .+ left/).waitFor();
      await ui.row('r1-mlp').waitFor();
      await ui.capture('paused');
    });

    it('is still there, and still paused, after a reload', async () => {
      await ui.reload();
      await status('Paused').waitFor();
      await ui.row('r1-mlp').waitFor();
    });

    it('resumes from the dashboard, and shows the trials as they run', async () => {
      await button('Resume').click();
      await status('Running').waitFor();
      await activity().getByText('Trial').first().waitFor();
      await ui.row('r2-cnn').waitFor();
      await ui.capture('running');
    });

    it('ends with the recorded verdict and gains on the overview', async () => {
      await status('Confirmed').waitFor({ timeout: 5 * 60_000 });
      const { best, reproduction, spend } = await read('conclusion');
      assert.equal(
        await ui.dashboard.getByRole('heading', { level: 1 }).innerText(),
        `${best.candidate_id} is better than the baseline on val_acc.`,
      );
      const cards = await ui.dashboard.locator('.cards').innerText();
      for (const figure of [
        formatGain(best.gain.val_acc),
        formatGain(best.gain.test_acc),
        formatValue(reproduction.measured),
        '0.32 ± 0.01',
        `${spend.trials} trials`,
      ]) {
        assert.ok(cards.includes(figure), `${figure} is not in ${cards}`);
      }
      await until(async () =>
        assert.match(await region('Candidates').getByRole('row').nth(1).innerText(), /^r2-cnn.*Winner/s),
      );
      await ui.capture('finished');
    });

    it('shows the lineage, the winner, and why a branch ended', async () => {
      assert.deepEqual(await ui.outline(), [
        'Baseline',
        '  r1-mlp',
        '    r2-cnn',
        '    r2-conv-input',
        '    r2-bottleneck',
        '  r1-permute',
        '  r1-crop',
        '  r1-top-2',
      ]);
      const { candidates } = await read('tree');
      const { gain } = candidates.find(({ candidate_id }) => candidate_id === 'r2-cnn');
      assert.ok((await ui.row('r2-cnn').innerText()).includes(`Winner · ${formatGain(gain)}`));
      assert.match(await ui.row('r1-crop').innerText(), /Regressed/);
      assert.match(await ui.row('r1-top-2').innerText(), /Rejected: outside the surface/);
    });

    it('lists every call, with its prompt and response verbatim', async () => {
      await button('Call audit').click();
      const { calls } = await read('calls');
      const listed = ui.dashboard.getByRole('list', { name: 'Calls' }).getByRole('button');
      await until(async () => assert.equal(await listed.count(), calls.length));
      const place = calls.findIndex(({ call_site, subject }) => call_site === 'verify' && subject === 'r1-top-2');
      await listed.nth(place).click();
      await ui.dashboard.getByRole('heading', { name: 'Review · r1-top-2' }).waitFor();
      const { question, response } = await read('call', calls[place].id);
      assert.deepEqual(await ui.dashboard.locator('pre').allTextContents(), [question.prompt, response]);
      await ui.capture('audit');
    });
  });

  describe("in a person's own folder", () => {
    let project: string;

    before(async () => {
      project = createProject();
      await start(true);
      await open(project);
    });
    after(() => server?.stop());

    it('is absent until the folder is trusted', async () => {
      await ui.page.getByRole('button', { name: /No, I don't trust/ }).click();
      await ui.page.locator('.statusbar').getByText('Restricted Mode').click();
      const trust = ui.page.getByRole('button', { name: /^Trust\b/ }).first();
      await trust.waitFor();
      assert.equal(await ui.icon.count(), 0);
      await trust.click();
      await ui.icon.waitFor();
      await ui.command('View: Close All Editors');
      await ui.icon.click();
    });

    it("shows a config's fault with its cause, and makes no link of its text", async () => {
      const config = readFileSync(join(project, 'reprise.json'), 'utf8');
      writeFiles(project, { 'reprise.json': config.replace('"evidence"', '"[x](command:workbench.action.quit)"') });
      await ui.sidebar.getByRole('button', { name: 'Start Run' }).last().click();
      const message = notification(/reprise\.json:\d+.*workbench\.action\.quit/s);
      await message.waitFor();
      assert.equal(await message.locator('a').count(), 0);
      writeFiles(project, { 'reprise.json': config });
    });

    it('goes on with its run after a reload', async () => {
      const release = holdTrials(project);
      const workspace = join(project, '.reprise', 'runs', '1');
      await ui.command('Reprise: Start Run');
      await until(async () => assert.equal(await activity().getByText('Trial').count(), 2));
      const before = await lockHolder(workspace);
      await ui.reload();
      await until(async () => assert.notEqual((await lockHolder(workspace)).pid, before.pid));
      release();
      await status('Confirmed').waitFor();
      assert.deepEqual(readdirSync(join(project, '.reprise', 'runs')), ['1']);
    });

    it("keeps a model's markup as text in the overview, the tree and the audit", async () => {
      assert.equal(await ui.dashboard.locator('.statement').innerText(), `deeper ${MARKUP}`);
      assert.equal(await ui.dashboard.locator('img, a').count(), 0);

      await ui.row('r1-wider').hover();
      const hover = ui.page.locator('.monaco-hover', { hasText: MARKUP });
      await hover.waitFor();
      assert.equal(await hover.locator('img, a, b, strong, .codicon-zap').count(), 0);

      await button('Call audit').click();
      assert.ok((await region('Response').innerText()).includes(MARKUP));
      assert.equal(await ui.dashboard.locator('img, a').count(), 0);
    });

    it('runs the demo beside it without touching the folder', async () => {
      const files = () => readdirSync(project, { recursive: true }).sort();
      const before = files();
      await ui.command('Reprise: Run Demo');
      await ui.row('r1-mlp').waitFor();
      await ui.command('Reprise: Pause');
      await button('Overview').click();
      await status('Paused').waitFor();
      await activity().getByText('Nothing is running.').waitFor();
      assert.deepEqual(files(), before);
      assert.equal(gitIn(project, 'status', '--porcelain'), '');
    });

    it("shows a failed baseline's log, as text", async () => {
      commitFiles(project, { 'model.mjs': `throw new Error(${JSON.stringify(MARKUP)}); export const quality = 0;` });
      await ui.command('Reprise: Start Run');
      await ui.dashboard.getByRole('note').getByText(`Error: ${MARKUP}`).waitFor();
      await button('Resume').waitFor();
      assert.equal(await ui.dashboard.locator('img, a').count(), 0);
      await ui.capture('failed');
    });
  });
});
