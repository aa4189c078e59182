// The ways to run something once. Each gives { ms, peak }, the peak in bytes.

import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { launch } from '../../test/support/browser.js';
import { root, withProfilerCli } from '../../test/support/command.js';
import { serve } from '../../test/support/server.js';

function inNode(task, file, argument = null) {
  return JSON.parse(execFileSync(process.execPath, [join(root, 'scripts/bench/child.mjs'), task, file, JSON.stringify(argument)]));
}

/** The peak of the largest of a browser's processes, which is the page's. Only Linux tells. */
function peakOfTree(pid) {
  if (!existsSync('/proc/self/status')) return undefined;
  const read = (path) => (existsSync(path) ? readFileSync(path, 'utf8') : '');
  const children = spawnSync('ps', ['-o', 'pid=', '--ppid', pid], { encoding: 'utf8' }).stdout?.match(/\d+/g) ?? [];
  return Math.max(Number(/VmHWM:\s*(\d+)/.exec(read(`/proc/${pid}/status`))?.[1] ?? 0) * 1024, ...children.map(peakOfTree));
}

const inBrowser = (name) => async (task, file, argument) => {
  const [server, browser] = await Promise.all([serve({ '/dist/': join(root, 'dist'), '/': join(root, 'scripts/bench') }), launch(name)]);
  try {
    const page = await browser.newPage();
    await page.goto(`${server.origin}/index.html`);
    await (await page.$('input')).uploadFile(file);
    // A browser is busy with itself for a while after it starts.
    await new Promise((resolve) => setTimeout(resolve, name === 'firefox' ? 4000 : 1500));
    const ms = await page.evaluate(
      async (task, argument) => {
        const [input] = document.querySelector('input').files;
        const context = { load: () => import('/dist/index.js'), input, bytes: async () => new Uint8Array(await input.arrayBuffer()) };
        return (await import('/tasks.js')).tasks[task](context, argument);
      },
      task,
      argument,
    );
    return { ms, peak: peakOfTree(String(browser.process().pid)) };
  } finally {
    await browser.close();
    server.close();
  }
};

export const engines = { Node: inNode, Chromium: inBrowser('chromium'), Firefox: inBrowser('firefox') };

export function program(command, args, options = {}) {
  const start = performance.now();
  const { status, stderr, output } = spawnSync(command, args, { stdio: ['pipe', 'ignore', 'pipe', 'pipe'], ...options });
  if (status !== 0) throw new Error(`${command} ${args.join(' ')}: ${stderr}`);
  return { ms: performance.now() - start, peak: Number(output[3]) * 1024 || undefined };
}

const TELL_PEAK = `data:text/javascript,import { writeSync } from 'node:fs'; import { isMainThread } from 'node:worker_threads';
  if (isMainThread) process.on('exit', () => writeSync(3, String(process.resourceUsage().maxRSS)));`;

export const command = (...args) => program(process.execPath, ['--import', TELL_PEAK, join(root, 'dist/cli.js'), ...args]);

export function profilerCliLoad(file) {
  const start = performance.now();
  return withProfilerCli(file, () => ({ ms: performance.now() - start }));
}
