// The API in browsers, on inputs large enough to be streamed and inflated by the host.

import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { BROWSERS, launch } from './support/browser.js';
import { newFolder, root } from './support/command.js';
import { serve } from './support/server.js';

const LINES = 500_000;
const folder = newFolder();
const text = Buffer.from(Array.from({ length: LINES }, (_, i) => `main;f${(i * i) % 9973};g${i % 97} 1\n`).join(''));
const packed = gzipSync(text);
const files = {
  plain: text,
  packed,
  twice: Buffer.concat([packed, packed]),
  cut: packed.subarray(0, -100),
  'index.html': '<!doctype html>',
};
for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);

for (const name of BROWSERS) {
  test(`${name} reads large responses, and is not misled by odd gzip`, async (t) => {
    const [server, browser] = await Promise.all([serve({ '/dist/': join(root, 'dist'), '/': folder }), launch(name)]);
    t.after(() => browser.close().finally(server.close));
    const page = await browser.newPage();
    await page.goto(server.origin);
    const results = await page.evaluate(async () => {
      const { open } = await import('/dist/index.js');
      const total = async (file) => {
        const profile = await open(await fetch(file));
        const { threads } = await profile.columns();
        await profile.close();
        return threads[0].samples.weight.reduce((sum, weight) => sum + weight);
      };
      return [await total('plain'), await total('packed'), await total('twice'), await total('cut').catch((error) => error.code)];
    });
    assert.deepEqual(results, [LINES, LINES, 2 * LINES, 'truncated']);
  });
}
