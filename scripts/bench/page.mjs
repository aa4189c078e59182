// Times the site in Chromium, from a real drop onwards.
//
//   node scripts/bench/page.mjs FILE...

import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { gzipSync } from 'node:zlib';
import { launch } from '../../test/support/browser.js';
import { serve } from '../../test/support/server.js';

const SITE = fileURLToPath(new URL('../../www/dist', import.meta.url));
/** About what a person takes to find a file, during which the site compiles its wasm. */
const PAUSE_MS = 2000;
const GESTURE_MS = 3000;

/** Runs in the page. Resolves once the first rows have been painted and the viewer is idle. */
function watchLoading() {
  const { shadowRoot } = document.querySelector('tracefold-viewer');
  const frame = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  const until = async (selector) => {
    while (!shadowRoot.querySelector(selector)) {
      const problem = shadowRoot.querySelector('.problem:not([hidden]), .failure:not([hidden])');
      if (problem) throw new Error(problem.textContent);
      await frame();
    }
  };
  const tasks = [];
  const observer = new PerformanceObserver((list) => tasks.push(...list.getEntries()));
  observer.observe({ type: 'longtask' });
  window.loading = new Promise((dropped) => addEventListener('drop', () => dropped(performance.now()), true)).then(async (start) => {
    await until('.stage .row');
    await frame();
    const firstPaintMs = performance.now() - start;
    await until('.app[aria-busy="false"]');
    await frame();
    return { firstPaintMs, longestTaskMs: Math.max(0, ...[...tasks, ...observer.takeRecords()].map(({ duration }) => duration)) };
  });
}

/** Runs in the page. Zooms in, pans and zooms out again, with one wheel event in each frame. */
async function panAndZoom(view, length) {
  const viewer = document.querySelector('tracefold-viewer');
  const frame = () => new Promise(requestAnimationFrame);
  viewer.setState({ view });
  do await frame();
  while (viewer.shadowRoot.querySelector('.app[aria-busy="true"]'));
  const canvas = viewer.shadowRoot.querySelector('.scroller canvas');
  if (!canvas) return Infinity; // a profile without times has no stack chart
  const { left, top, width } = canvas.getBoundingClientRect();
  const gestures = [{ ctrlKey: true, deltaY: -8 }, { deltaX: 30 }, { ctrlKey: true, deltaY: 8 }];
  const start = await frame();
  let [now, frames] = [start, 0];
  for (; now - start < length; now = await frame(), frames++) {
    const gesture = gestures[Math.floor(((now - start) / length) * gestures.length)];
    canvas.dispatchEvent(new WheelEvent('wheel', { clientX: left + width / 3, clientY: top + 50, cancelable: true, ...gesture }));
  }
  return (1000 * frames) / (now - start);
}

/**
 * `file` may be a folder. `longestTaskMs` is 0 if no task took 50 ms, the least that the browser
 * reports. `framesPerSecond` is the lower of the flame graph's and the stack chart's.
 */
export async function measurePage(file) {
  const server = await serve({ '/': SITE });
  const browser = await launch('chromium', { defaultViewport: { width: 1440, height: 900 } });
  try {
    const page = await browser.newPage();
    await page.goto(server.origin);
    await page.evaluate(() => navigator.serviceWorker.ready.then(() => undefined));
    await sleep(PAUSE_MS);
    await page.evaluate(watchLoading);
    const input = await page.createCDPSession();
    const data = { items: [], files: [resolve(file)], dragOperationsMask: 1 };
    for (const type of ['dragEnter', 'dragOver', 'drop']) await input.send('Input.dispatchDragEvent', { type, x: 400, y: 300, data });
    const loading = await page.evaluate(() => window.loading);
    const rates = [await page.evaluate(panAndZoom, 'flame', GESTURE_MS), await page.evaluate(panAndZoom, 'timeline', GESTURE_MS)];
    return { ...loading, framesPerSecond: Math.min(...rates.filter(Number.isFinite)) };
  } finally {
    await browser.close();
    server.close();
  }
}

/** The bytes of all the site's files, each gzipped. */
export function siteSize() {
  const paths = readdirSync(SITE, { recursive: true }).map((name) => join(SITE, name));
  return paths.filter((path) => statSync(path).isFile()).reduce((sum, path) => sum + gzipSync(readFileSync(path), { level: 9 }).length, 0);
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  console.log('gzipped site:', siteSize());
  for (const file of process.argv.slice(2)) console.log(file, await measurePage(file));
}
