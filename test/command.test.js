import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { get } from 'node:http';
import { join } from 'node:path';
import { test } from 'node:test';
import { gunzipSync } from 'node:zlib';
import { attempt, example, newFolder, root, tracefold } from './support/command.js';

const cli = join(root, 'dist/cli.js');

function file(content, name = 'input') {
  const path = join(newFolder(), name);
  writeFileSync(path, content);
  return path;
}

const before = file('main;work;hash 6\nmain;work 2\nmain;wait 2\n');
const after = file('main;work;hash 9\nmain;work 2\nmain;wait 2\n');

test('report prints the top rows as text and all of them as JSON', () => {
  assert.deepEqual(JSON.parse(tracefold('report', before, '--json', '--top', '1', '--transform', 'merge func=hash')), {
    unit: 'samples',
    functions: [
      { name: 'work', self: 8, total: 8 },
      { name: 'wait', self: 2, total: 2 },
      { name: 'main', self: 0, total: 10 },
    ],
  });
  assert.match(
    tracefold('report', before, '--top', '1'),
    /^10 samples in 1 thread and 4 functions\n\n.*\n +6 +60.0% +6 +60.0% +hash\n... and 3 more/,
  );
  assert.match(tracefold('report', example('firefox.json.gz')), /% is idle; --hide-idle/);
  const { unit, functions } = JSON.parse(tracefold('report', example('uftrace.tar.gz'), '--json'));
  assert.deepEqual([unit, functions.find(({ name }) => name === 'main').calls], ['ms', 1]);
});

test('names cannot command the terminal', () => {
  const path = file('main;\x1b[2Jevil\u202e 1\n');
  assert.match(tracefold('report', path), /\\u001b\[2Jevil\\u202e/);
  assert.ok(!attempt(['report', path, '--transform', 'merge func=evil']).stderr.includes('\x1b'));
});

test('diff lists changes, and fails above a limit', () => {
  const { functions, regression } = JSON.parse(tracefold('diff', before, after, '--json', '--fail-above', '31'));
  assert.deepEqual([functions[0].name, functions[0].before.self, functions[0].after.self, Math.round(regression)], ['hash', 6, 9, 30]);
  const { status, stdout, stderr } = attempt(['diff', before, after, '--fail-above', '29']);
  assert.equal(status, 1);
  assert.match(stdout, /6 +9 +\+3 +6 +9 +\+3 +hash/);
  assert.match(stderr, /grew by 30.0%/);
});

test('info describes threads', () => {
  assert.match(tracefold('info', example('firefox.json.gz')), /^Format: gecko[^]*GeckoMain/);
  assert.equal(JSON.parse(tracefold('info', before, after, '--json')).threads.length, 2);
});

test('convert pipes, gzips, and replaces a file through its link with its mode', () => {
  const piped = attempt(['convert', '-', '-o', '-', '--format', 'folded'], { input: 'a;b 3\n' });
  assert.deepEqual([piped.status, piped.stdout], [0, 'a;b 3\n']);
  const target = join(newFolder(), 'target');
  writeFileSync(target, 'old', { mode: 0o600 });
  symlinkSync(target, `${target}.json.gz`);
  tracefold('convert', before, '-o', `${target}.json.gz`);
  assert.equal(JSON.parse(gunzipSync(readFileSync(target))).meta.preprocessedProfileVersion, 70);
  assert.equal(statSync(target).mode & 0o777, 0o600);
  tracefold('convert', before, '-o', `${target}.pb.gz`, '--format', 'pprof');
  assert.ok(gunzipSync(readFileSync(`${target}.pb.gz`)).includes('hash'));
});

test('a failure prints one message and leaves the output as it was', () => {
  const output = file('old', 'out.json');
  const cases = [
    [[file('{"meta":{"version":34,"interval":1},"threads":[')], 1, /cut off.*at byte 47/],
    [[before, file('\0\x01 no profile')], 1, /input/],
    [[join(root, 'absent')], 1, /cannot read .*absent/],
    [[before, '--transform', 'merge func=hsah'], 1, /did you mean "hash"/],
    [[before, '--transform', 'marge func=hash'], 2, /did you mean "merge"/],
    [[before, '--thred', '1'], 2, /Did you mean --thread/],
    [[before, '--range', '1'], 2, /START,END/],
  ];
  for (const [args, wanted, message] of cases) {
    const { status, stdout, stderr } = attempt(['convert', ...args, '-o', output]);
    assert.deepEqual([status, stdout, stderr.split('\n').length], [wanted, '', 2], stderr);
    assert.match(stderr, message);
  }
  assert.deepEqual([readdirSync(join(output, '..')), readFileSync(output, 'utf8')], [['out.json'], 'old']);
});

test('a disk that fills up leaves no half-written file', { skip: !existsSync('/dev/full') }, () => {
  assert.match(attempt(['convert', before, '-o', '/dev/full']).stderr, /^tracefold: cannot write \/dev\/full: ENOSPC/);
  const output = file('old', 'out.json');
  const args = ['-c', 'ulimit -f 64; exec "$@"', 'sh', process.execPath, cli, 'convert', example('firefox.json.gz'), '-o', output];
  const { status, stderr } = spawnSync('sh', args, { encoding: 'utf8' });
  assert.match(stderr, /^tracefold: cannot write .*EFBIG/);
  assert.deepEqual([status, readdirSync(join(output, '..')), readFileSync(output, 'utf8')], [1, ['out.json'], 'old']);
});

test('a closed pipe is a clear error', async () => {
  const child = spawn(process.execPath, [cli, 'convert', example('firefox.json.gz'), '-o', '-']);
  child.stdout.destroy();
  const [[status], stderr] = await Promise.all([once(child, 'exit'), child.stderr.toArray()]);
  assert.equal(status, 1);
  assert.match(stderr.join(''), /^tracefold: cannot write to standard output: .*EPIPE\n$/);
});

test('view serves the page and the named files, and nothing else', async (t) => {
  const named = file('a 1\n', 'my profile#1.html');
  writeFileSync(join(named, '../secret'), 'x');
  const child = spawn(process.execPath, [cli, 'view', named]);
  t.after(() => child.kill());
  const page = new URL(String((await once(child.stdout, 'data'))[0]).trim());
  assert.equal(page.hostname, '127.0.0.1');
  assert.match(await (await fetch(page)).text(), /<title>Tracefold/);
  const profile = new URL(new URLSearchParams(page.hash.slice(1)).get('profileURL'), page);
  const response = await fetch(profile);
  assert.deepEqual([await response.text(), response.headers.get('content-type')], ['a 1\n', 'application/octet-stream']);
  for (const path of ['secret', '..%2Fsecret', '/', '%']) assert.equal((await fetch(new URL(path, profile))).status, 404, path);
  const [renamed] = await once(get(profile, { headers: { host: 'elsewhere.example' } }), 'response');
  assert.equal(renamed.resume().statusCode, 404);
});

test('names need not be UTF-8, in a profile or in a folder', () => {
  const folder = newFolder();
  writeFileSync(Buffer.from(join(folder, 'caf\xe9'), 'latin1'), Buffer.from('caf\xe9;work 1\n', 'latin1'));
  const { functions } = JSON.parse(tracefold('report', folder, '--json'));
  assert.deepEqual(
    functions.map(({ name }) => name),
    ['work', 'caf\ufffd'],
  );
});

test('an XRay map among the inputs does not stop the others from opening', () => {
  const [xray, perf] = [join(root, 'core/format/testdata/xray'), file('app 1 1.0: 1 cpu-clock:\n\t10 [unknown] (/bin/app)\n\n')];
  const names = (...inputs) => JSON.parse(tracefold('report', ...inputs, '--json')).functions.map(({ name }) => name);
  assert.deepEqual(names(xray, perf).sort(), [...names(xray), '0x10'].sort());
});
