// The main paths through the site, in each browser.

import assert from 'node:assert/strict';
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { BROWSERS } from '../support/browser.js';
import { example, newFolder, tracefold } from '../support/command.js';
import { serve } from '../support/server.js';
import { eventually, SITE, useBrowser } from './driver.js';
import { AFTER, BEFORE, gecko, SYMBOLS } from './profiles.js';

// Answers as Firefox Profiler does, and keeps what it is given.
const STAND_IN = `<!doctype html><script>
  addEventListener('message', ({ data, source }) => {
    if (data.name === 'ready:request') source.postMessage({ name: 'ready:response' }, '*');
    if (data.name === 'inject-profile') window.profile = new TextDecoder().decode(data.profile);
  });
</script>`;

for (const browser of BROWSERS) {
  describe(browser, () => {
    const rig = useBrowser(browser);

    test('open, transform, undo, symbolize, download and compare, asking only for the site', async (t) => {
      const viewer = await rig.visit(t);
      await viewer.shows('.start', /nothing is uploaded/);
      await viewer.drop({ 'before.json': BEFORE });
      await viewer.showsRows('Call tree', ['10|100%|–|main', '6|60.0%|–|parse', '6|60.0%|6|0x1110', '3|30.0%|3|render', '1|10.0%|1|wait']);
      await viewer.shows('.tracks .thread', ['Main', 'Helper']);

      await viewer.click('.name', 'parse');
      await viewer.press('m');
      await viewer.showsTree('main', '0x1110', 'render', 'wait');
      await viewer.click('.name', 'render', { button: 'right' });
      await viewer.click('[role=menuitem]', 'Drop samples');
      await viewer.showsTree('main', '0x1110', 'wait');
      await viewer.hasFragment('#step=merge+func=parse&step=drop-samples+func=render');
      await viewer.back();
      await viewer.showsTree('main', '0x1110', 'render', 'wait');
      await viewer.click('[aria-label="Remove merge func=parse"]');
      await viewer.showsTree('main', 'parse', '0x1110', 'render', 'wait');

      await viewer.shows('.notice', /missing for libcalc\.so\. 60\.0%/);
      await viewer.drop({ 'libcalc.sym': SYMBOLS });
      await viewer.showsTree('main', 'parse', 'checksum', 'render', 'wait');
      await viewer.shows('.notice', []);

      const { name, bytes } = await viewer.download('firefox');
      assert.equal(name, 'before.processed.json');
      const { meta, threads, shared } = JSON.parse(bytes);
      assert.deepEqual([meta.preprocessedProfileVersion, threads.length, shared.stringArray.includes('checksum')], [70, 2, true]);

      await viewer.drop({ 'after.json': AFTER, 'libcalc.sym': SYMBOLS }, 'compare');
      await viewer.shows('.comparison strong', ['20 samples', '25 samples', '+5 samples (+25.0%)']);
      await viewer.click('[role=tab]', 'Changes');
      await viewer.shows('[aria-label=Changes] .row:is([aria-rowindex="2"], [aria-rowindex="3"]) :is(.name, .more, .less)', [
        '+9',
        '+300%',
        '+9',
        'render',
        '−4',
        '−66.7%',
        '−4',
        'checksum',
      ]);
      await viewer.click('[aria-label="Swap before and after"]');
      await viewer.shows('.change strong', ['−5 samples (−20.0%)']);
      await viewer.click('button', 'Stop comparing');
      await viewer.shows('.legend strong', ['10 samples']);

      const served = rig.server.requests.map(({ method, url }) => ({ method, url: rig.server.origin + url }));
      const requests = [...viewer.requests, ...served].filter(({ url }) => !url.startsWith(`blob:${rig.server.origin}/`));
      assert(
        viewer.requests.some(({ url }) => url.endsWith('tracefold.wasm')),
        'the browser reports requests',
      );
      const isOwn = ({ method, url }) => method === 'GET' && url.startsWith(rig.site) && existsSync(join(SITE, url.slice(rig.site.length)));
      assert.deepEqual(
        requests.filter((request) => !isOwn(request)),
        [],
      );
    });

    test('real recordings show what the command reports', async (t) => {
      const viewer = await rig.visit(t, `${rig.site}#view=functions&threads=all`);
      for (const name of ['firefox.json.gz', 'uftrace.json.gz']) {
        const { functions } = JSON.parse(tracefold('report', example(name), '--json'));
        await viewer.choose(example(name));
        await viewer.shows('.header h1', [name]);
        await viewer.page.$eval('tracefold-viewer', (element) => element.setState({ view: 'functions', threads: 'all' }));
        await viewer.shows('.table[aria-label=Functions] [aria-rowindex="2"] .name', [functions[0].name]);
        await viewer.find(`[aria-label=Functions][aria-rowcount="${functions.length + 1}"]`);
      }
    });

    test('names that hold HTML stay text', async (t) => {
      const html = (what) => `<img src=x onerror="document.title='run'"><b>${what}</b>`;
      const viewer = await rig.visit(t);
      await viewer.drop({
        '<b>file.json': gecko({
          name: html('thread'),
          stacks: [html('function'), html('function')],
          markers: [[html('marker'), 0, 1, html('field')]],
        }),
      });
      const isPlain = async () =>
        assert.equal(await viewer.page.$eval('tracefold-viewer', ({ shadowRoot }) => shadowRoot.querySelectorAll('img, b').length), 0);

      await viewer.showsTree(html('function'));
      await viewer.shows('.thread, .header h1', ['<b>file.json', html('thread')]);
      await viewer.click('.name', '', { button: 'right' });
      await viewer.shows('.menu p, .frame', [`${html('function')} `, html('function')]);
      await isPlain();
      await viewer.press('f', '2');
      await viewer.shows('.steps .value', [html('function')]);
      await eventually(async () => {
        await viewer.page.mouse.move(...(await viewer.chartPoint(0.2 + Math.random() / 2, 0)));
        assert.deepEqual(await viewer.texts('.tooltip .subject'), [html('function')]);
      });
      await isPlain();
      await viewer.press('6', 'ArrowDown');
      await viewer.showsRows('Markers', [`0.000 ms|1.00 ms|${html('marker')}|${html('field')}`]);
      await viewer.shows('.details dd:last-child', [html('field')]);
      await isPlain();
      assert.equal(await viewer.page.title(), '<b>file.json – Tracefold');
    });

    test('hands the profile to Firefox Profiler on a click', async (t) => {
      const folder = newFolder();
      writeFileSync(join(folder, 'index.html'), STAND_IN);
      const standIn = await serve({ '/from-post-message/': folder });
      t.after(() => standIn.close());
      const viewer = await rig.visit(t);
      await viewer.page.$eval('tracefold-viewer', (element, origin) => element.setAttribute('profiler-origin', origin), standIn.origin);
      await viewer.drop({ 'before.json': BEFORE });
      await viewer.click('[aria-label="Open in Firefox Profiler"]');
      await viewer.click('dialog label', 'Only the selected threads');
      assert.deepEqual(standIn.requests, []);

      await viewer.click('dialog button.primary');
      const tab = await eventually(
        async () => (await rig.browser.pages()).find((page) => page.url().startsWith(standIn.origin)) ?? assert.fail('no new tab'),
      );
      const profile = await eventually(async () => JSON.parse(await tab.evaluate(() => window.profile)));
      assert.deepEqual(
        profile.threads.map(({ name, samples }) => [name, samples.length]),
        [['Main', 10]],
      );
      await tab.close();
    });

    test('works offline after the first visit', async (t) => {
      const server = await serve({ '/tools/': SITE });
      t.after(() => server.close());
      const viewer = await rig.visit(t, `${server.origin}/tools/`);
      await eventually(async () => assert(await viewer.page.evaluate(() => navigator.serviceWorker.controller !== null)));
      server.close();
      await viewer.page.reload();
      await viewer.page.click('a[href*=uftrace]');
      await viewer.shows('[aria-label="Call tree"] .name', /^main\n/);
    });
  });
}
