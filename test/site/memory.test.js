import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { newFolder } from '../support/command.js';
import { useBrowser } from './driver.js';

describe('a tab with 100 MB of wasm memory', () => {
  const rig = useBrowser('chromium', {}, { args: ['--js-flags=--wasm-max-mem-pages=1600'] });

  test('offers to load a part of what does not fit', async (t) => {
    const call = (name, tid, ts) => `{"ph":"X","name":"${name}","pid":1,"tid":${tid},"ts":${ts},"dur":1},`;
    const path = join(newFolder(), 'large.json');
    writeFileSync(path, `[${call('wanted', 2, 0)}${Array.from({ length: 2e6 }, (_, i) => call('many', 1, 2 * i)).join('')}]`);
    const viewer = await rig.visit(t);
    await viewer.choose(path);
    await (await viewer.find('dialog input[type=text]')).type('2\n');
    await viewer.showsTree('wanted');
  });
});
