// The rows of the benchmark. `ours` and `theirs` each run once and give { ms, peak }.

import { readFileSync } from 'node:fs';
import { devNull } from 'node:os';
import { command, engines, profilerCliLoad, program } from './engines.mjs';
import { big, converted, debugInfo, fromCorpus, geckoTimes, recording, text, traceJSON, unpacked } from './inputs.mjs';
import { measurePage } from './page.mjs';

const gecko = () => big('gecko-171mb');
const mediumGecko = () => unpacked('js-workers.json', () => fromCorpus('gecko/js-workers.json.gz'));
const processed = () => converted('gecko-171mb', 'firefox');
const CALLS = 5_000_000;
const ALL = Object.keys(engines);

function inEngines(names, name, file, task, { argument, against, baseline, baselineFile = file, target } = {}) {
  return names.map((engine) => ({
    name,
    engine,
    file,
    target,
    against,
    ours: () => engines[engine](task, file(), argument),
    theirs: baseline && (() => engines[engine](baseline, baselineFile())),
  }));
}

const load = (name, file, target, names = ALL, more = {}) =>
  inEngines(names, `Load ${name}`, file, 'columns', { against: 'JSON.parse', baseline: 'parse', target, ...more });
const loadWhenReady = (name, file) =>
  inEngines(['Chromium'], `Load ${name}, after \`configure\``, file, 'columnsWhenReady', { against: 'JSON.parse', baseline: 'parse' });
const read = (name, file, target, names = ['Node', 'Chromium']) => inEngines(names, `Read ${name}`, file, 'open', { target });
const ask = (name, file, task, argument, target) => inEngines(['Node', 'Chromium'], name, file, task, { argument, target });
const run = (name, ours, against, theirs, target) => [{ name, engine: 'command', ours, against, theirs, target }];

const convert = (name, file) =>
  run(
    `Convert ${name}`,
    () => command('convert', file(), '-o', devNull),
    'profiler-cli load',
    () => profilerCliLoad(file()),
  );

const page = (name, file, target) => ({
  name: `Drop ${name} until it shows`,
  engine: 'page',
  target,
  ours: () => measurePage(file()).then((result) => ({ ...result, ms: result.firstPaintMs })),
  describe(results) {
    const longest = Math.round(Math.max(...results.map((result) => result.longestTaskMs)));
    const frames = Math.round(Math.min(...results.map((result) => result.framesPerSecond)));
    return `longest task ${longest || 'under 50'} ms; then ${frames} frames/s`;
  },
});

export const cases = [
  load('Gecko, 171 MB', gecko, '0.7×, 450 MB'),
  load('Gecko, 171 MB, gzipped', () => fromCorpus('big/gecko-171mb.json.gz'), undefined, ALL, { against: 'gunzip + JSON.parse' }),
  load('Gecko, 24 MB', () => big('gecko-24mb'), '1.3×'),
  load('Gecko, 2.4 MB', mediumGecko),
  load('processed JSON', processed, '0.7×'),
  load('JSLB', () => converted('gecko-171mb', 'jslb'), '0.35×', ALL, { baselineFile: processed }),
  load('uftrace JSON, 460,000 calls', () => traceJSON(460_000), '1.2×'),
  load('Chromium trace, 91 MB', () => big('chromium-91mb'), '0.8×'),
  loadWhenReady('Gecko, 24 MB', () => big('gecko-24mb')),
  loadWhenReady('uftrace JSON, 460,000 calls', () => traceJSON(460_000)),
  loadWhenReady('Chromium trace, 91 MB', () => big('chromium-91mb')),
  read('uftrace JSON, 5 million calls', () => traceJSON(CALLS), '100 MB/s, 1 GB'),
  ...['perf', 'folded', 'speedscope', 'dhat'].map((format) => read(`${format} text`, () => text(format), '100 MB/s')),
  inEngines(ALL, 'Export Gecko, 171 MB, as JSON', gecko, 'export', {
    argument: 'firefox',
    against: 'JSON.stringify',
    baseline: 'stringify',
    baselineFile: processed,
    target: '0.5×',
  }),
  ...['jslb', 'folded', 'pprof', 'speedscope', 'chrome'].map((format) =>
    ask(`Export Gecko, 171 MB, as ${format}`, gecko, 'export', format),
  ),
  ask('One step and first rows, 171 MB', gecko, 'step', undefined, '25 ms'),
  ask('One step and first rows, 5 million calls', () => traceJSON(CALLS), 'step', undefined, '250 ms'),
  ask('First tree, list and flame graph, 171 MB', gecko, 'view', { tree: {}, functions: {}, flame: {} }),
  ask('First search of 880,000 markers', gecko, 'view', { markers: { search: 'click', rows: {} } }, '200 ms'),
  ask('Compare two of 171 MB', gecko, 'compare'),
  convert('Gecko, 171 MB', gecko),
  convert('Gecko, 24 MB', () => big('gecko-24mb')),
  convert('Gecko, 2.4 MB', mediumGecko),
  run(
    'Report on uftrace.data, 5 million calls',
    () => command('report', recording(CALLS)),
    'uftrace report',
    () => program('uftrace', ['report', '-d', recording(CALLS)]),
    '0.67×',
  ),
  run(
    'Symbolize 10,000 addresses, 110 MB of DWARF',
    () => command('symbolize', debugInfo().profile, '--symbols', debugInfo().binary, '-o', devNull),
    'llvm-symbolizer',
    () => program('llvm-symbolizer', ['--inlines', `--obj=${debugInfo().binary}`], { input: readFileSync(debugInfo().addresses) }),
    '2×, 1 GB',
  ),
  page('Gecko, 2.4 MB,', mediumGecko, '500 ms'),
  page('Gecko, 171 MB,', gecko, '100 ms tasks, 30 frames/s'),
  page('uftrace.data, 5 million calls,', () => recording(CALLS), '100 ms tasks, 30 frames/s'),
].flat();

/** These take minutes and 10 GB of disk, so they run only when named. */
export const scaleCases = [
  inEngines(ALL, 'Scale: Gecko, 2 GB', () => geckoTimes(12), 'open'),
  inEngines(ALL, 'Scale: trace JSON, 4 GB', () => traceJSON(23_500_000), 'open'),
].flat();
