import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { corpus, newFolder, tracefold, withCorpus, withProfilerCli } from './support/command.js';

const markers = (...args) => JSON.parse(tracefold('markers', ...args, '--json'));

/** Sums up what profiler-cli says about each thread, by marker name. */
function theirSummary(run, ...args) {
  const sums = new Map();
  const { threadCount } = JSON.parse(run('profile', 'info', '--json'));
  for (let thread = 0; thread < threadCount; thread++) {
    const { flatMarkers } = JSON.parse(run('thread', 'markers', '--thread', `t-${thread}`, '--list', '--limit', '0', '--json', ...args));
    for (const { name, duration } of flatMarkers) {
      const sum = sums.get(name) ?? { count: 0, durations: [] };
      sum.count++;
      if (duration !== undefined) sum.durations.push(duration);
      sums.set(name, sum);
    }
  }
  return sums;
}

function assertSameSummary(ours, theirs) {
  assert.ok(theirs.size > 0);
  assert.deepEqual(ours.map((row) => row.name).sort(), [...theirs.keys()].sort());
  for (const row of ours) {
    const { count, durations } = theirs.get(row.name);
    assert.deepEqual([row.count, row.intervals], [count, durations.length], row.name);
    if (durations.length === 0) continue;
    const figures = { total: durations.reduce((a, b) => a + b), min: Math.min(...durations), max: Math.max(...durations) };
    for (const [key, value] of Object.entries(figures)) {
      assert.ok(Math.abs(row[key] - value) < 1e-3, `${key} of ${row.name}: ${row[key]}, but profiler-cli has ${value}`);
    }
  }
}

for (const [name, search] of [['js-workers'], ['allocations'], ['dom-screenshots', 'DOMEvent,lib.js,-eventType:click']]) {
  test(`marker counts and durations of ${name} agree with profiler-cli`, withCorpus, () => {
    const file = join(corpus, `gecko/${name}.json.gz`);
    withProfilerCli(file, (run) => {
      assertSameSummary(markers(file).summary, theirSummary(run));
      if (search) assertSameSummary(markers(file, '--search', search).summary, theirSummary(run, '--search', search));
    });
  });
}

test('the command lists, searches and sanitizes markers', () => {
  const folder = newFolder();
  const [trace, shared] = [join(folder, 'trace.json'), join(folder, 'shared.json')];
  const instant = (name, ts, args) => ({ name, ph: 'i', pid: 1, tid: 1, ts, args });
  writeFileSync(trace, JSON.stringify([instant('start', 1000, {}), instant('fetch', 3000, { from: 'https://private.example/a' })]));

  const found = markers(trace, '--search', 'PRIVATE').markers;
  assert.deepEqual(
    found.map((row) => [row.name, row.start, row.instant]),
    [['fetch', 2, true]],
  );
  tracefold('convert', trace, '--sanitize', '-o', shared);
  assert.equal(markers(shared).count, 2);
  assert.equal(markers(shared, '--search', 'private').count, 0);
});
