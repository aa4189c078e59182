// The benchmark's inputs. Each is made on first use and kept in .cache/bench.

import { execFileSync } from 'node:child_process';
import { closeSync, existsSync, mkdirSync, openSync, readFileSync, renameSync, writeFileSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { corpus, root, tracefold } from '../../test/support/command.js';
import { makeDebugInfo } from '../workloads/debuginfo.mjs';

const folder = join(root, '.cache/bench');
mkdirSync(folder, { recursive: true });

function kept(name, make) {
  const path = join(folder, name);
  if (!existsSync(path)) {
    make(`${path}.part`);
    renameSync(`${path}.part`, path);
  }
  return path;
}

function withOutput(path, write) {
  const descriptor = openSync(path, 'w');
  write(descriptor);
  closeSync(descriptor);
}

export class Missing extends Error {}

/** A file of the corpus, which is not part of this repository. */
export function fromCorpus(name) {
  if (!existsSync(join(corpus, name))) throw new Missing(`the corpus lacks ${name}`);
  return join(corpus, name);
}

export const unpacked = (name, packed) => kept(name, (path) => writeFileSync(path, gunzipSync(readFileSync(packed()))));

export const big = (name) => unpacked(`${name}.json`, () => fromCorpus(`big/${name}.json.gz`));

export const converted = (name, format) =>
  kept(`${name}.${format}`, (path) => tracefold('convert', big(name), '-o', path, '--format', format));

export function recording(calls) {
  const traced = kept('calls', (path) =>
    execFileSync('cc', ['-O1', '-pg', '-pthread', join(root, 'scripts/workloads/calls.c'), '-o', path]),
  );
  return kept(`uftrace-${calls}.data`, (path) =>
    execFileSync('uftrace', ['record', '--no-libcall', '--no-event', '-d', path, traced, String(calls)], { cwd: folder }),
  );
}

export const traceJSON = (calls) =>
  kept(`uftrace-${calls}.json`, (path) =>
    withOutput(path, (to) => execFileSync('uftrace', ['dump', '--chrome', '-d', recording(calls)], { stdio: ['ignore', to, 'inherit'] })),
  );

export const text = (format) =>
  kept(`text.${format}`, (path) => execFileSync(process.execPath, [join(root, 'scripts/workloads/text.mjs'), format, path, '100']));

export function debugInfo() {
  const made = kept('debuginfo', (path) => makeDebugInfo(path));
  return { binary: join(made, 'program'), profile: join(made, 'profile.json'), addresses: join(made, 'addresses.txt') };
}

/** The 171 MB profile with copies of all its processes, under other ids, as further children. */
export function geckoTimes(copies) {
  return kept(`gecko-times-${copies}.json`, (path) => {
    const { processes, ...parent } = JSON.parse(readFileSync(big('gecko-171mb'), 'utf8'));
    withOutput(path, (to) => {
      writeSync(to, `${JSON.stringify(parent).slice(0, -1)},"processes":[${processes.map((child) => JSON.stringify(child))}`);
      for (let copy = 1; copy < copies; copy++) {
        for (const original of [parent, ...processes]) {
          const threads = original.threads.map((thread) => ({ ...thread, pid: thread.pid + copy * 1e6, tid: thread.tid + copy * 1e6 }));
          writeSync(to, `,${JSON.stringify({ ...original, threads })}`);
        }
      }
      writeSync(to, ']}');
    });
  });
}
