// Each way to open and to look, in one browser.

import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { once } from 'node:events';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { example, newFolder, root, tracefold } from '../support/command.js';
import { eventually, useBrowser } from './driver.js';
import { AFTER, BEFORE, gecko, SYMBOLS, times } from './profiles.js';

const files = newFolder();
mkdirSync(join(files, 'runs'));
writeFileSync(join(files, 'runs/before.json'), BEFORE);
writeFileSync(join(files, 'runs/after.json'), AFTER);
writeFileSync(join(files, 'libcalc.sym'), SYMBOLS);
execFileSync('tar', ['czf', 'runs.tgz', 'runs/before.json', 'runs/after.json'], { cwd: files });
execFileSync('tar', ['xzf', example('uftrace.tar.gz')], { cwd: files });

const LINK = '#profileURL=/files/runs/before.json';

describe('the site', () => {
  const rig = useBrowser('chromium', { '/files/': files });

  test('a link restores the profile, its symbols and the view', async (t) => {
    const fragment = `${LINK}&symbolsURL=/files/libcalc.sym&invert=1&range=4,8&step=merge+func=render`;
    const viewer = await rig.visit(t, `${rig.site}${fragment}&view=nonsense&zoom=9,1`);
    await viewer.showsRows('Call tree', ['2|50.0%|2|checksum', '2|50.0%|2|main']);
    await viewer.hasFragment(fragment);
  });

  test('`tracefold view` shows a folder, and leaves no copy of the site in the browser', async (t) => {
    const command = spawn(process.execPath, [join(root, 'dist/cli.js'), 'view', join(files, 'uftrace.data')]);
    t.after(() => command.kill());
    const [address] = await once(command.stdout.setEncoding('utf8'), 'data');
    const viewer = await rig.visit(t, address.trim());
    await viewer.shows('.header .about', /^uftrace\.datauftrace · .* · 3 threads$/);
    assert.equal((await fetch(new URL('offline.js', address.trim()))).status, 404);
  });

  test('a step that fails can be removed', async (t) => {
    const viewer = await rig.visit(t, `${rig.site}${LINK}&step=merge+func=rendr`);
    await viewer.shows('.failure', /rendr.*render/);
    await viewer.click('.failure button', 'Remove the last step');
    await viewer.showsTree('main', 'parse', '0x1110', 'render', 'wait');
    await viewer.shows('.failure', []);
  });

  test('a bad file or link is told in words, and what is open stays', async (t) => {
    const viewer = await rig.visit(t, `${rig.site}#profileURL=/files/missing.json`);
    await viewer.shows('.problem', /missing\.json.*404/);
    await viewer.drop({ 'before.json': BEFORE });
    await viewer.shows('.legend strong', ['10 samples']);
    await viewer.drop({ 'cut.json': AFTER.slice(0, 700) });
    await viewer.shows('.problem', /cut\.json.*byte 700/);
    await viewer.drop({ 'notes.txt': 'Dear reader' });
    await viewer.shows('.problem', /notes\.txt.*no profile/);
    await viewer.drop({ 'libcalc.so.sym': SYMBOLS.replace('3322', '4444') });
    await viewer.shows('.notices', /another build/);
    await viewer.showsTree('main', 'parse', '0x1110', 'render', 'wait');
  });

  test('an XRay log gets its names from a map that is dropped later', async (t) => {
    // A basic-mode header, then the entry and the exit of function 1.
    const log = Buffer.alloc(96);
    log.writeUInt16LE(3, 0);
    log.writeBigUInt64LE(1_000_000n, 8);
    for (const kind of [0, 1]) {
      const record = log.subarray(32 + 32 * kind);
      record[3] = kind;
      for (const [offset, value] of [
        [4, 1],
        [8, 10 + kind],
        [16, 7],
        [20, 7],
      ])
        record.writeUInt32LE(value, offset);
    }
    writeFileSync(join(files, 'log.xray'), log);
    const viewer = await rig.visit(t);
    await viewer.choose(join(files, 'log.xray'));
    await viewer.showsTree('#1');
    const sled = (kind) =>
      `- { id: 1, address: 0x10, function: 0x10, kind: function-${kind}, always-instrument: true, function-name: work, version: 2 }\n`;
    await viewer.drop({ 'map.yaml': `---\n${sled('enter')}${sled('exit')}...\n` });
    await viewer.showsTree('work');
    await viewer.shows('.notice', []);
    await viewer.drop({ 'notes.txt': 'Dear reader' });
    await viewer.shows('.problem', /no further symbols/);
  });

  test('shows progress, and can be cancelled', async (t) => {
    const slow = createServer((_, response) =>
      response.writeHead(200, { 'access-control-allow-origin': '*', 'content-length': 4000 }).write(' '.repeat(2000)),
    );
    await once(slow.listen(0, '127.0.0.1'), 'listening');
    t.after(() => (slow.close(), slow.closeAllConnections()));
    const viewer = await rig.visit(t, `${rig.site}#profileURL=http://127.0.0.1:${slow.address().port}/slow.json`);
    await viewer.shows('.card', /Opening slow\.json.*2\.00 kB of 4\.00 kB/);
    await viewer.click('.card button', 'Cancel');
    await viewer.settled();
    await viewer.shows('.card, .problem', []);
    await viewer.drop({ 'before.json': BEFORE });
    await viewer.shows('.legend strong', ['10 samples']);
  });

  test('picks or compares the profiles of an archive, and Back returns to an earlier file', async (t) => {
    const viewer = await rig.visit(t);
    await viewer.choose(join(files, 'runs.tgz'));
    await viewer.click('dialog [role=gridcell]', 'runs.tgz/runs/after.json');
    await viewer.page.keyboard.press('Enter');
    await viewer.shows('.header h1, .legend strong', ['after.json', '15 samples']);
    await viewer.click('.header button', '2 profiles');
    await viewer.click('dialog button', 'Compare these two');
    await viewer.shows('.comparison small', /Before: (before|after)\.json\nAfter: (before|after)\.json/);
    await viewer.choose(join(files, 'runs/before.json'));
    await viewer.shows('.header h1, .legend strong', ['before.json', '10 samples']);
    await viewer.page.evaluate(() => history.go(-2));
    await viewer.shows('.header h1, .legend strong', ['after.json', '15 samples']);
  });

  test('takes a dropped folder and pasted text', async (t) => {
    const viewer = await rig.visit(t);
    await viewer.find('.start');
    const input = await viewer.page.createCDPSession();
    const data = { items: [], files: [join(files, 'uftrace.data')], dragOperationsMask: 1 };
    for (const type of ['dragEnter', 'dragOver', 'drop']) await input.send('Input.dispatchDragEvent', { type, x: 300, y: 300, data });
    await viewer.shows('.header .about', /^uftrace\.datauftrace · .* · 3 threads$/);

    await viewer.page.evaluate(() => {
      const clipboardData = new DataTransfer();
      clipboardData.setData('text/plain', 'a;b 3\na;c 1\n');
      document.body.dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true }));
    });
    await viewer.showsRows('Call tree', ['4|100%|–|a', '3|75.0%|3|b', '1|25.0%|1|c']);
  });

  test('threads, ranges, idle samples and search narrow the figures', async (t) => {
    const viewer = await rig.visit(t, rig.site + LINK);
    await viewer.click('.thread', 'Helper');
    await viewer.showsTree('run', 'wait', 'flush');
    await viewer.click('label', 'Hide idle');
    await viewer.showsTree('run', 'flush');
    await viewer.click('label', 'All 2 threads');
    await viewer.shows('.legend strong', ['11 samples']);

    const { x, y, width } = await (await viewer.find('.ruler')).boundingBox();
    await viewer.page.mouse.move(x + (5.5 / 9) * width, y + 35);
    await viewer.page.mouse.down();
    await viewer.page.mouse.move(x + (7.5 / 9) * width, y + 35, { steps: 4 });
    await viewer.page.mouse.up();
    await viewer.showsRows('Call tree', ['2|100%|–|main', '2|100%|2|render']);
    await viewer.back();
    await viewer.shows('.legend strong', ['11 samples']);
    await viewer.press('/', 'F', 'L', 'U');
    await viewer.showsTree('run', 'flush');
    await viewer.hasFragment(`${LINK}&threads=all&search=FLU&hideIdle=1`);
  });

  test('the keyboard walks the tree and the charts, and edits steps', async (t) => {
    const viewer = await rig.visit(t, rig.site + LINK);
    await viewer.shows('.legend strong', ['10 samples']);
    await viewer.press('ArrowDown', 'ArrowDown', 'ArrowLeft');
    await viewer.showsTree('main', 'parse', 'render', 'wait');
    await viewer.press('ArrowLeft', '*');
    await viewer.showsTree('main', 'parse', '0x1110', 'render', 'wait');
    await viewer.press('2', 'ArrowDown', 'ArrowRight');
    await viewer.shows('.frame', ['render ']);
    await viewer.press('b');
    await viewer.showsRows('Callers', ['3|100%|main']);
    await viewer.press('3', 'ArrowDown', 'ArrowDown', 'F');
    await viewer.hasFragment(`${LINK}&view=timeline&step=focus-prefix+path=main;parse`);

    await viewer.press('1', 't');
    await viewer.page.keyboard.type('merge func=prase\n');
    await viewer.shows('.completions p', /prase.*parse/);
    await viewer.press('Backspace', 'Backspace', 'Backspace', 'Backspace');
    await viewer.shows('[role=option]', ['parse']);
    await viewer.press('Tab', 'Enter');
    await viewer.showsTree('0x1110');
  });

  test('a chart zooms to the box that is double-clicked', async (t) => {
    const viewer = await rig.visit(t, `${rig.site}${LINK}&view=flame`);
    const clickedAt = (share, name) =>
      eventually(async () => {
        await viewer.page.mouse.click(...(await viewer.chartPoint(share, 1)));
        assert.deepEqual(await viewer.texts('.frame'), [`${name} `]);
      });
    await clickedAt(0.1, 'parse');
    await viewer.page.mouse.click(...(await viewer.chartPoint(0.75, 1)), { count: 2 });
    await viewer.press('Escape');
    await clickedAt(0.1, 'render');
    await viewer.press('0');
    await clickedAt(0.1, 'parse');
  });

  test('a step on one of two functions of the same name leaves the other', async (t) => {
    const viewer = await rig.visit(t);
    await viewer.drop({ 'p.json': gecko({ name: 'Main', stacks: [...times(2, 'main;done (a.js:1:1);x'), 'main;done (b.js:1:1)'] }) });
    await viewer.click('.name', 'done');
    await viewer.press('m');
    await viewer.showsRows('Call tree', ['3|100%|–|main', '2|66.7%|2|x', '1|33.3%|1|done']);
  });

  test('markers are listed, searched and charted, and select their time', async (t) => {
    const viewer = await rig.visit(t, `${rig.site}${LINK}&view=marker-chart`);
    await viewer.shows('.legend strong', ['10 samples']);
    await viewer.press('ArrowDown');
    await viewer.shows('.details', /Load.*6\.00 ms.*Textpage one/);
    await viewer.press('6', '/', 'f', 'i', 'r');
    await viewer.showsRows('Markers', ['6.000 ms|3.00 ms|Paint|first']);
    await viewer.press('Enter', 'ArrowDown', 'Enter', '1');
    await viewer.showsTree('main', 'render');
  });

  test('the last of half a million rows can be reached', async (t) => {
    const path = join(files, 'wide.folded');
    writeFileSync(path, `${Array.from({ length: 500_000 }, (_, i) => `f${i} 2\n`).join('')}last 1\n`);
    const viewer = await rig.visit(t);
    await viewer.choose(path);
    await viewer.shows('.legend strong', ['1,000,001 samples']);
    await viewer.press('End');
    await viewer.shows('.cursor .name', ['last']);
    await eventually(async () => assert(await (await viewer.find('.cursor')).isIntersectingViewport({ threshold: 0.9 })));
  });

  test('every format downloads, with the steps applied', async (t) => {
    const viewer = await rig.visit(t, `${rig.site}${LINK}&step=drop-samples+func=wait&step=merge+func=0x1110`);
    for (const format of ['firefox', 'jslb', 'speedscope', 'pprof', 'folded', 'chrome']) {
      const { name, bytes } = await viewer.download(format);
      writeFileSync(join(files, name), bytes);
      const { functions } = JSON.parse(tracefold('report', join(files, name), '--json'));
      assert.deepEqual(
        functions.filter(({ self }) => self > 0).map((row) => row.name),
        ['parse', 'render', 'flush'],
        format,
      );
    }
  });

  test('at 800 px nothing overflows, every control has a name, and the theme is kept', async (t) => {
    const viewer = await rig.visit(t, `${rig.site}#profileURL=examples/firefox.json.gz`);
    await viewer.page.setViewport({ width: 800, height: 600 });
    await viewer.find('.legend strong');
    const nameless = ({ role, name, children = [] }) => [
      ...(/button|box|grid$|tab$|application/.test(role) && !name ? [role] : []),
      ...children.flatMap(nameless),
    ];
    const outside = ({ shadowRoot }) =>
      [...shadowRoot.querySelectorAll('button, input, select, .table, canvas')].filter((part) => part.getBoundingClientRect().right > 800)
        .length;
    for (const key of '123456') {
      await viewer.press(key);
      await viewer.settled();
      assert.deepEqual(nameless(await viewer.page.accessibility.snapshot()), []);
      assert.equal(await viewer.page.$eval('tracefold-viewer', outside), 0);
    }
    const background = async () => (await viewer.find('.app')).evaluate((app) => getComputedStyle(app).backgroundColor);
    assert.equal(await background(), 'rgb(255, 255, 255)');
    await viewer.click('[aria-label^="Switch between"]');
    await viewer.page.reload();
    assert.equal(await background(), 'rgb(22, 24, 29)');
  });
});
