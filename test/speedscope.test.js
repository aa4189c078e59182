// Has speedscope itself open our output and save it again, and compares the weights.

import assert from 'node:assert/strict';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { launch } from './support/browser.js';
import { newFolder, root, tracefold } from './support/command.js';
import { serve } from './support/server.js';

const folder = newFolder();
let browser, server;
before(async () => {
  server = await serve({ '/': join(root, 'node_modules/speedscope/dist/release'), '/out/': folder });
  browser = await launch('chromium', { args: ['--enable-unsafe-swiftshader'] });
});
after(async () => {
  await browser?.close();
  server?.close();
});

/** Returns the file that speedscope exports after it has opened one of ours. */
async function throughSpeedscope(name) {
  const page = await browser.newPage();
  await page.goto(`${server.origin}/#profileURL=/out/${name}`);
  await page.waitForFunction(() => /Left Heavy|went wrong/.test(document.body.innerText), { timeout: 120_000 });
  assert.match(await page.evaluate(() => document.body.innerText), /Left Heavy/);
  const saved = await page.evaluate(() => {
    let blob;
    URL.createObjectURL = (exported) => ((blob = exported), '#');
    HTMLAnchorElement.prototype.click = () => {};
    window.dispatchEvent(new KeyboardEvent('keydown', { key: 's', ctrlKey: true }));
    return blob.text();
  });
  await page.close();
  return JSON.parse(saved);
}

/** Sums the weights of evented profiles by "unit: root > leaf". */
function weightsOf({ profiles, shared }) {
  const weights = {};
  for (const { unit, events } of profiles) {
    const open = [];
    let last = 0;
    for (const { type, frame, at } of events) {
      const key = `${unit}: ${open.join(' > ')}`;
      if (open.length && at > last) weights[key] = Number(((weights[key] ?? 0) + at - last).toFixed(6));
      if (type === 'O') open.push(shared.frames[frame].name);
      else open.pop();
      last = at;
    }
  }
  return weights;
}

const cases = [
  ['perf', 'speedscope', { 'milliseconds: main > work(int) > mix': 1, 'milliseconds: 0x0 > 0x1200 > ksys_write': 2.5 }],
  ['pprof', 'speedscope', { 'milliseconds: main > 0x1030': 0.25, 'milliseconds: main > work(int) > alloc[struct { a; b }]': 1.5 }],
  ['chrome', 'speedscope', { 'milliseconds: main': 2.2495, 'milliseconds: main > größe': 0.7505 }],
  ['dhat', 'speedscope', { 'bytes: main > grow > malloc': 364, 'bytes: main > malloc': 8 }],
  ['pprof', 'folded', { 'none: main > 0x1030': 250_000, 'none: main > work(int) > alloc[struct { a: b }]': 1_500_000 }],
];
for (const [sample, format, want] of cases) {
  test(`speedscope reads the ${sample} sample as ${format}`, async () => {
    const name = `${sample}-${format}`;
    tracefold('convert', join(root, 'core/format/testdata', sample), '--format', format, '-o', join(folder, name));
    assert.deepEqual(weightsOf(await throughSpeedscope(name)), want);
  });
}
