import assert from 'node:assert/strict';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { uncommittedWarning } from '../../../src/engine/basis';
import { requireConfig } from '../../../src/operations/workspace';
import { createLab } from '../../support/lab';
import { scratch, writeFiles } from '../../support/repository';

describe('a repository that is opened through a link', () => {
  it('has its config told from uncommitted code', async () => {
    const [{ repo }, cwd] = [createLab(), join(scratch(), 'alias')];
    symlinkSync(repo, cwd, 'junction');
    writeFiles(repo, { 'model.json': '{}' });
    const warning = await uncommittedWarning(join(cwd, '.reprise'), repo, await requireConfig({ cwd }));
    assert.match(warning, /baseline: model\.json\. /);
  });
});
