// What a person does in the workbench, and sees there.
import { join } from 'node:path';
import type { FrameLocator, Locator, Page } from 'playwright-core';

const THEMES = {
  light: ['Light Modern', 'vscode-light'],
  contrast: ['Dark High Contrast', 'vscode-high-contrast'],
  dark: ['Dark Modern', 'vscode-dark'],
};

export class Workbench {
  readonly dashboard: FrameLocator;
  readonly icon: Locator;
  readonly sidebar: Locator;

  constructor(readonly page: Page) {
    this.dashboard = page.frameLocator('iframe.webview.ready').frameLocator('#active-frame');
    this.icon = page.locator('.activitybar a[aria-label^="Reprise"]');
    this.sidebar = page.locator('.part.sidebar');
  }

  /** Runs a command from the palette. */
  async command(title: string): Promise<void> {
    // A focused webview passes keys on only once it has loaded.
    await this.page.locator('.part.statusbar').focus();
    await this.page.keyboard.press('F1');
    await this.pick(`>${title}`, title);
  }

  async reload(): Promise<void> {
    await Promise.all([this.page.waitForEvent('load'), this.command('Developer: Reload Window')]);
  }

  async widenSidebar(): Promise<void> {
    const { mouse } = this.page;
    const { x, width } = await this.sidebar.boundingBox();
    await mouse.move(x + width, 600);
    await mouse.down();
    await mouse.move(x + width + 100, 600);
    await mouse.up();
  }

  /** The rows of the Candidates tree, indented by depth. */
  outline(): Promise<string[]> {
    return this.sidebar
      .getByRole('treeitem')
      .evaluateAll((rows) =>
        rows.map((row) => '  '.repeat(Number(row.ariaLevel) - 1) + row.querySelector('.label-name').textContent),
      );
  }

  row(label: string): Locator {
    return this.sidebar.getByRole('treeitem').filter({ has: this.page.getByText(label, { exact: true }) });
  }

  /** With REPRISE_SCREENSHOTS naming a directory, saves the window there in each theme. */
  async capture(name: string): Promise<void> {
    const directory = process.env.REPRISE_SCREENSHOTS;
    if (!directory) return;
    for (const [suffix, [theme, kind]] of Object.entries(THEMES)) {
      await this.command('Preferences: Color Theme');
      await this.page.locator('.quick-input-box input[placeholder*="Color Theme"]').waitFor();
      await this.pick(theme, theme);
      await this.dashboard.locator(`body[data-vscode-theme-kind="${kind}"]`).waitFor();
      await this.page.locator('.part.statusbar').blur();
      await this.page.mouse.move(800, 890);
      await this.page.screenshot({ path: join(directory, `${name}-${suffix}.png`), animations: 'disabled' });
    }
  }

  private async pick(typed: string, label: string): Promise<void> {
    await this.page.locator('.quick-input-box input').fill(typed);
    await this.page.locator('.quick-input-list .monaco-list-row').getByText(label, { exact: true }).first().click();
  }
}
