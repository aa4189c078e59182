// Runs the built command and Mozilla's, and finds the files that tests share.

import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('../..', import.meta.url));
export const corpus = join(root, '../shared/corpus');
/** The options of a test that needs the corpus. */
export const withCorpus = { skip: !existsSync(corpus) && 'the corpus is not there' };
export const example = (name) => join(root, 'www/examples', name);

const scratch = mkdtempSync(join(tmpdir(), 'tf-'));
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));

/** Returns a new folder that goes when the process ends. */
export const newFolder = () => mkdtempSync(join(scratch, 't'));

const capture = { encoding: 'utf8', maxBuffer: 1 << 30 };

/** Returns { status, stdout, stderr }. */
export function attempt(args, options = {}) {
  return spawnSync(process.execPath, [join(root, 'dist/cli.js'), ...args], { ...capture, ...options });
}

/** Returns what a command that must succeed prints. */
export function tracefold(...args) {
  const { status, stdout, stderr } = attempt(args);
  assert.equal(status, 0, stderr);
  return stdout;
}

/** Loads a file into a session of profiler-cli, and gives `use` a function that runs its commands. */
export function withProfilerCli(file, use) {
  const env = { ...process.env, PROFILER_CLI_NO_SYMBOLICATE: '1', PROFILER_CLI_SESSION_DIR: newFolder() };
  const call = (...args) =>
    spawnSync(process.execPath, [join(root, 'node_modules/.bin/profiler-cli'), ...args, '--session', 's'], { ...capture, env });
  const run = (...args) => {
    const { status, stdout, stderr } = call(...args);
    assert.equal(status, 0, `profiler-cli ${args.join(' ')}: ${stderr}${stdout}`);
    return stdout;
  };
  // `load` gives its daemon only 500 ms to start. On a busy machine it starts later.
  let loaded = call('load', file);
  const slow = loaded.stderr.includes('did not become ready');
  for (let tries = 0; slow && loaded.status !== 0 && tries < 100; tries++) loaded = call('status');
  assert.equal(loaded.status, 0, `profiler-cli load ${file}: ${loaded.stderr}${loaded.stdout}`);
  try {
    return use(run);
  } finally {
    run('stop');
  }
}
