// Runs each example in examples/, and the iframe protocol across origins.

import assert from 'node:assert/strict';
import { cpSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { before, describe, test } from 'node:test';
import { build, createServer } from 'vite';
import { BROWSERS } from '../support/browser.js';
import { example, newFolder, root } from '../support/command.js';
import { serve } from '../support/server.js';
import { eventually, useBrowser, Viewer } from './driver.js';
import { BEFORE } from './profiles.js';

// The Vite example, with the package where an install would put it.
const app = newFolder();
before(async () => {
  cpSync(join(root, 'examples/vite'), app, { recursive: true, filter: (path) => !path.endsWith('node_modules') });
  mkdirSync(join(app, 'node_modules'));
  symlinkSync(join(root, 'node_modules/vite'), join(app, 'node_modules/vite'));
  for (const part of ['package.json', 'dist', 'www/dist'])
    cpSync(join(root, part), join(app, 'node_modules/tracefold', part), { recursive: true });
  await build({ root: app, logLevel: 'error' });
});

const says = (page, selector, pattern) =>
  eventually(async () => assert.match(await page.$eval(selector, (element) => element.textContent), pattern));
const framed = (page) =>
  eventually(() => new Viewer(page.frames().find((frame) => frame.url().includes('embed.html')) ?? assert.fail('no frame')));

async function useViteApp(viewer) {
  await viewer.find('.start');
  await (await viewer.page.$('label input')).uploadFile(example('uftrace.tar.gz'));
  await says(viewer.page, 'output', /^3 threads, \d+ functions$/);
  await viewer.shows('[role=tab][aria-selected=true]', ['Flame graph']);
}

/** A page at an origin of its own that frames the site, and keeps the messages that it gets. */
async function hostPage(t, rig, query) {
  const folder = newFolder();
  const host = await serve({ '/': folder });
  t.after(() => host.close());
  writeFileSync(
    join(folder, 'index.html'),
    `<!doctype html><script>
      const messages = [];
      addEventListener('message', ({ data }) => messages.push(data));
    </script><iframe width="900" height="600" src="${rig.site}embed.html?${query(host.origin)}"></iframe>`,
  );
  const { page } = await rig.visit(t, `${host.origin}/`);
  const viewer = await framed(page);
  await viewer.find('.start');
  const send = (type, { text, ...fields } = {}) =>
    page.evaluate(
      (message, file) => frames[0].postMessage({ ...message, ...(file && { files: new Blob([file]) }) }, '*'),
      { type: `tracefold:${type}`, id: type, ...fields },
      text,
    );
  const ask = async (type, fields) => {
    await page.evaluate('messages.length = 0');
    await send(type, fields);
    const read = `(async ({ result, error }) => ({ error, result: result instanceof Blob ? await result.text() : result }))(messages.find(({ id }) => id === '${type}'))`;
    return eventually(() => page.evaluate(read));
  };
  return { page, viewer, send, ask };
}

for (const browser of BROWSERS) {
  describe(browser, () => {
    const rig = useBrowser(browser, { '/repo/': root, '/app/': join(app, 'dist') });
    const visitExample = (t, name) => rig.visit(t, `${rig.server.origin}/repo/examples/${name}/`);

    test('the API from a module script', async (t) => {
      await says((await visitExample(t, 'module')).page, 'li', /^hash_word: [\d.]+ ms$/);
    });

    test('the element from a plain script', async (t) => {
      const viewer = await visitExample(t, 'element');
      await viewer.shows('.name', /hash_word/);
      await viewer.page.click('button');
      await says(viewer.page, 'output', /Steps: 1/);
      await viewer.shows('.name', /^main(?![^]*hash_word)/);

      await viewer.page.evaluate(() => (window.removed = document.querySelector('tracefold-viewer')).remove());
      await eventually(async () => assert(await viewer.page.evaluate(() => window.removed.profile === undefined)));
      await viewer.page.evaluate(() => document.body.append(window.removed));
      await viewer.shows('.steps .value', ['hash_word']);
    });

    test('the API and the element in a Vite build', async (t) => {
      await useViteApp(await rig.visit(t, `${rig.server.origin}/app/`));
    });

    test("the same under Vite's development server", async (t) => {
      const server = await createServer({ root: app, logLevel: 'error', server: { host: '127.0.0.1', port: 0 } });
      t.after(() => server.close());
      await server.listen();
      await useViteApp(await rig.visit(t, server.resolvedUrls.local[0]));
    });

    test('the iframe', async (t) => {
      const { page } = await visitExample(t, 'iframe');
      await says(page, 'output', /^Most time went to hash_word\.$/);
      await (await framed(page)).shows('.header h1, [role=tab][aria-selected=true]', ['wordcount', 'Flame graph']);
    });

    test('the iframe answers an origin that is named, and fetches nothing for it', async (t) => {
      const { viewer, ask } = await hostPage(t, rig, (origin) => `origin=${origin}#profileURL=examples/firefox.json.gz`);
      assert.equal((await ask('export')).error.code, 'usage');
      assert.equal((await ask('open', { files: 'examples/firefox.json.gz' })).error.code, 'usage');
      assert.equal((await ask('open', { text: BEFORE })).result.format, 'gecko');
      assert.match((await ask('state', { state: { view: 'pie' } })).error.message, /"view".*"pie"/);
      assert.deepEqual((await ask('state', { state: { steps: ['focus func=parse'] } })).result.steps, ['focus func=parse']);
      await viewer.showsTree('parse', '0x1110');
      assert.match((await ask('export', { format: 'folded', options: { threads: ['Main'] } })).result, /main;render 3\n/);
    });

    test('the iframe ignores any other origin', async (t) => {
      const { page, viewer, send } = await hostPage(t, rig, () => `origin=*&origin=null&origin=${rig.server.origin}`);
      await viewer.page.evaluate(() => addEventListener('message', ({ data }) => (window.last = data.type)));
      await send('open', { text: BEFORE });
      await send('ping');
      await eventually(async () => assert.equal(await viewer.page.evaluate(() => window.last), 'tracefold:ping'));
      await viewer.settled();
      assert.deepEqual(await viewer.texts('.workspace'), []);

      // Messages keep their order, so a reply would have come before this one.
      await viewer.drop({ 'before.json': BEFORE });
      await viewer.find('.workspace');
      await viewer.page.evaluate(() => parent.postMessage('end', '*'));
      await eventually(async () => assert.deepEqual(await page.evaluate('messages'), ['end']));
    });
  });
}
