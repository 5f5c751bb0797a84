// Makes docs/images from the demo, in a real workbench. Needs REPRISE_CODE_SERVER.
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { startCodeServer, VSIX } from '../test/editor/support/codeServer';
import { Workbench } from '../test/editor/support/workbench';

const images = join(__dirname, '..', 'docs', 'images');

async function main(): Promise<void> {
  mkdirSync(images, { recursive: true });
  const { url, page, stop } = await startCodeServer({ vsix: VSIX });
  const ui = new Workbench(page);
  try {
    await page.setViewportSize({ width: 1360, height: 820 });
    await page.goto(`${url}?ew=true`);
    await ui.icon.click();
    await ui.widenSidebar();
    await ui.command('Reprise: Run Demo');
    await ui.status.getByText('Confirmed').waitFor({ timeout: 5 * 60_000 });
    await ui.clearNotifications();
    await ui.dashboard.getByRole('heading', { name: /is better than the baseline/ }).waitFor();
    await ui.screenshot(join(images, 'overview.png'));

    await ui.row('r2-cnn').getByText('r2-cnn').click();
    await ui.dashboard.getByRole('heading', { level: 1, name: /^r2-cnn(?! is)/ }).waitFor();
    await ui.setTheme('light');
    await page.getByText('Activating Extensions').waitFor({ state: 'hidden' });
    await ui.screenshot(join(images, 'candidate.png'));
  } finally {
    await stop();
  }
}

main();
