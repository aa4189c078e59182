// Mozilla's own command reads what we write.

import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { corpus, example, newFolder, tracefold, withCorpus, withProfilerCli } from './support/command.js';

function converted(input, format) {
  const output = join(newFolder(), `profile.${format === 'jslb' ? format : 'json'}`);
  tracefold('convert', input, '-o', output, '--format', format);
  return output;
}

/** Returns the functions of each thread as sorted lines. */
function functionsOf(file) {
  return withProfilerCli(file, (run) => {
    const { threadCount } = JSON.parse(run('profile', 'info', '--json'));
    return Array.from({ length: threadCount }, (_, thread) => {
      const { functions } = JSON.parse(run('thread', 'functions', '--thread', `t-${thread}`, '--limit', '0', '--json'));
      return functions.map(({ name, selfSamples, totalSamples }) => `${name} ${selfSamples.toFixed(6)} ${totalSamples.toFixed(6)}`).sort();
    });
  });
}

async function checkSameFunctions(raw, formats) {
  const wanted = await functionsOf(raw);
  assert.ok(wanted.flat().length > 50);
  for (const format of formats) assert.deepEqual(await functionsOf(converted(raw, format)), wanted, format);
}

test('it lists the same functions for our output as for the raw example', () =>
  checkSameFunctions(example('firefox.json.gz'), ['firefox', 'jslb']));

test('it lists the same functions for our output as for a raw recording', withCorpus, () =>
  checkSameFunctions(join(corpus, 'gecko/js-workers.json.gz'), ['firefox']),
);

test('it has a call tree for uftrace data', async () => {
  const input = example('uftrace.json.gz');
  const { total } = JSON.parse(tracefold('report', input, '--json')).functions.find(({ name }) => name === 'main');
  const theirs = (await functionsOf(converted(input, 'firefox'))).flat().find((line) => line.startsWith('main '));
  assert.equal(theirs.split(' ')[2], total.toFixed(6));
});
