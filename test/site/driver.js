// Uses the viewer as a person would, and reads what it shows.

import assert from 'node:assert/strict';
import { readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { after, before } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { launch } from '../support/browser.js';
import { newFolder, root } from '../support/command.js';
import { serve } from '../support/server.js';

export const SITE = join(root, 'www/dist');
export const SUB_PATH = '/some/sub path/';
const PATIENCE_MS = 90_000;

/** Retries a check until it passes, since the page answers in its own time. */
export async function eventually(check) {
  for (const deadline = Date.now() + PATIENCE_MS; ; await sleep(40)) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

/** Gives the tests of a suite one browser, and a server with the site under a sub-path. */
export function useBrowser(name, folders = {}, options = {}) {
  const downloads = newFolder();
  const rig = { downloads };
  before(async () => {
    rig.server = await serve({ [SUB_PATH]: SITE, ...folders });
    rig.site = rig.server.origin + encodeURI(SUB_PATH);
    const saving = {
      chromium: { downloadBehavior: { policy: 'allow', downloadPath: downloads } },
      firefox: {
        extraPrefsFirefox: {
          'browser.download.dir': downloads,
          'browser.download.folderList': 2,
          'browser.download.alwaysOpenPanel': false,
        },
      },
    };
    rig.browser = await launch(name, { defaultViewport: { width: 1200, height: 800 }, ...saving[name], ...options });
  });
  after(async () => {
    await rig.browser?.close();
    rig.server?.close();
  });
  /** The test fails if the page throws or breaks its security policy. */
  rig.visit = async (t, url = rig.site) => {
    const page = await rig.browser.newPage();
    const viewer = new Viewer(page, downloads);
    const faults = [];
    page.setDefaultTimeout(PATIENCE_MS);
    // Firefox reports a message that it rightly withholds from another origin as an error.
    page.on('pageerror', ({ message }) => /target origin provided/.test(message) || faults.push(message));
    page.on('console', (message) => /Content.Security.Policy/i.test(message.text()) && faults.push(message.text()));
    page.on('request', (request) => viewer.requests.push({ method: request.method(), url: request.url() }));
    t.after(async () => {
      await page.close();
      assert.deepEqual(faults, []);
    });
    await page.goto(url);
    return viewer;
  };
  return rig;
}

export class Viewer {
  requests = [];

  /** `page` may also be a frame. */
  constructor(page, downloads) {
    this.page = page;
    this.downloads = downloads;
  }

  /** The texts of the visible elements that match. */
  texts(selector) {
    return this.page.$eval(
      'tracefold-viewer',
      (viewer, wanted) =>
        [...viewer.shadowRoot.querySelectorAll(wanted)]
          .filter((element) => element.checkVisibility())
          .map((element) => element.textContent),
      selector,
    );
  }

  /** Waits until the texts are `expected`, or together match it. */
  shows(selector, expected) {
    return eventually(async () => {
      const texts = await this.texts(selector);
      if (expected instanceof RegExp) assert.match(texts.join('\n'), expected);
      else assert.deepEqual(texts, expected);
    });
  }

  /** Each row is its cells with | between them. */
  showsRows(table, expected) {
    const read = (viewer, label) =>
      [...viewer.shadowRoot.querySelectorAll(`[aria-label="${label}"] .row`)].map((row) =>
        [...row.children].map((cell) => (cell.querySelector('.name') ?? cell).textContent).join('|'),
      );
    return eventually(async () => assert.deepEqual(await this.page.$eval('tracefold-viewer', read, table), expected));
  }

  showsTree(...names) {
    return this.shows('[aria-label="Call tree"] .name', names);
  }

  settled() {
    return this.shows('.app[aria-busy="true"]', []);
  }

  find(selector, text = '') {
    const pick = (wanted, start) =>
      [...document.querySelector('tracefold-viewer').shadowRoot.querySelectorAll(wanted)].find(
        (element) => element.checkVisibility() && element.textContent.startsWith(start),
      );
    return eventually(
      async () => (await this.page.evaluateHandle(pick, selector, text)).asElement() ?? assert.fail(`no ${selector} says "${text}"`),
    );
  }

  click(selector, text, options) {
    return eventually(async () => (await this.find(selector, text)).click(options));
  }

  async press(...keys) {
    for (const key of keys) {
      await this.settled();
      await this.page.keyboard.press(key);
    }
  }

  async choose(...paths) {
    const input = await eventually(() =>
      this.page.evaluateHandle(() => document.querySelector('tracefold-viewer').shadowRoot.querySelector('input[type=file]')),
    );
    await input.uploadFile(...paths);
  }

  /** `files` maps names to texts. `zone` is 'open' or 'compare'. */
  async drop(files, zone = 'open') {
    const target = await this.find('.app');
    const send = (app, entries, purpose) => {
      const dataTransfer = new DataTransfer();
      for (const [name, text] of entries) dataTransfer.items.add(new File([text], name));
      const clientX = app.clientWidth * (purpose === 'compare' ? 0.9 : 0.3);
      for (const type of ['dragover', 'drop'])
        app.dispatchEvent(new DragEvent(type, { dataTransfer, clientX, bubbles: true, composed: true, cancelable: true }));
    };
    await target.evaluate(send, Object.entries(files), zone);
  }

  /** Returns the name and the bytes of the file that the browser saved. */
  async download(format) {
    await this.click('.header button', 'Download');
    await this.click(`dialog input[value=${format}]`);
    await this.click('dialog button.primary');
    const name = await eventually(() => {
      const names = readdirSync(this.downloads);
      assert(
        names.length === 1 && !/^\.|\.(crdownload|part)$/.test(names[0]) && statSync(join(this.downloads, names[0])).size > 0,
        `saved: ${names}`,
      );
      return names[0];
    });
    const bytes = readFileSync(join(this.downloads, name));
    rmSync(join(this.downloads, name));
    await this.page.bringToFront();
    return { name, bytes };
  }

  hasFragment(expected) {
    return eventually(async () => assert.equal(await this.page.evaluate(() => location.hash), expected));
  }

  back() {
    return this.page.evaluate(() => history.back());
  }

  /** Where a share of the width lies in a row of the chart. */
  async chartPoint(share, depth) {
    const { x, y, width } = await (await this.find('.scroller canvas')).boundingBox();
    return [x + share * width, y + 10 + depth * 19];
  }
}
