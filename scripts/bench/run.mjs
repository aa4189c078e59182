// Prints the table of docs/performance.md: run.mjs [PATTERN]
// The pattern picks rows by their name and engine. RUNS sets how many runs a median is of.

import { statSync } from 'node:fs';
import { cases, scaleCases } from './cases.mjs';
import { Missing } from './inputs.mjs';
import { siteSize } from './page.mjs';

const pattern = new RegExp(process.argv.slice(2).join(' '), 'i');
const RUNS = Number(process.env.RUNS ?? 3);

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
const whole = (value, unit) => (value === undefined ? '' : `${Math.round(value).toLocaleString('en')} ${unit}`);
const megabytes = (results) => whole(results[0]?.peak && median(results.map(({ peak }) => peak)) / 1e6, 'MB');
const row = (...cells) => console.log(`| ${cells.join(' | ')} |`);

row('Task', 'In', 'Time', 'Beside', 'Ratio or rate', 'Peak memory', 'Target');
row(...Array(7).fill('---'));
for (const { name, engine, file, ours, theirs, against, describe, target = '' } of [
  ...cases,
  ...(/scale/i.test(pattern.source) ? scaleCases : []),
]) {
  if (!pattern.test(`${name} ${engine}`)) continue;
  try {
    const [mine, others] = [[], []];
    // The two take turns, so that a change in the machine's load falls on both.
    for (let run = 0; run < RUNS; run++) {
      mine.push(await ours());
      if (theirs) others.push(await theirs());
    }
    const [ms, theirMs] = [mine, others].map((results) => median(results.map((result) => result.ms)));
    const rate = /^(Read|Scale)/.test(name) ? whole(statSync(file()).size / 1e3 / ms, 'MB/s') : '';
    row(
      name,
      engine,
      whole(ms, 'ms'),
      theirs ? `${against}: ${whole(theirMs, 'ms')}` : (describe?.(mine) ?? ''),
      theirs ? `${(ms / theirMs).toFixed(2)}×` : rate,
      megabytes(mine),
      target,
    );
  } catch (error) {
    row(name, engine, `${error instanceof Missing ? 'skipped' : 'failed'}: ${error.message.split('\n')[0]}`, '', '', '', target);
    if (!(error instanceof Missing)) process.exitCode = 1;
  }
}
if (pattern.test('Site')) console.log(`\nThe site is ${(siteSize() / 1e6).toFixed(2)} MB gzipped.`);
