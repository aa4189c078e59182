import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { createReadStream, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { json } from 'node:stream/consumers';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { gunzipSync, gzipSync } from 'node:zlib';
import { compare, exportComparison, list, open, TracefoldError } from 'tracefold';
import { example, newFolder, root } from './support/command.js';

const gecko = example('firefox.json.gz');
const twoProcesses = join(root, 'core/format/gecko/testdata/two-processes.json');
const folded = (text) => new TextEncoder().encode(text);

async function using(input, options, use) {
  const profile = await open(input, options);
  return Promise.resolve(use(profile)).finally(() => profile.close());
}
const exported = (input, options, format = 'folded') =>
  using(input, options, async (profile) => new Response(await profile.export(format)).text());

test('every kind of input gives the same profile', async () => {
  const bytes = readFileSync(gecko);
  const plain = gunzipSync(bytes);
  const wanted = await exported(gecko);
  assert.match(wanted, /;.* \d+\n/);
  const inputs = {
    bytes,
    view: new DataView(new Uint8Array([0, ...bytes]).buffer, 1),
    buffer: new Uint8Array(plain).buffer,
    blob: new Blob([plain]),
    file: new File([bytes], 'odd name #1.txt'),
    response: new Response(bytes),
    stream: Readable.toWeb(createReadStream(gecko)),
    nodeStream: createReadStream(gecko),
    url: pathToFileURL(gecko),
    named: [{ name: 'a/b', data: bytes }],
  };
  for (const [kind, input] of Object.entries(inputs)) assert.equal(await exported(input), wanted, kind);
  assert.equal(await exported(bytes, { worker: false }), wanted);
});

test('the columns hold what the export does, and outlive the profile', async () => {
  for (const input of [gecko, twoProcesses, example('uftrace.tar.gz')]) {
    const [columns, file] = await using(input, {}, async (profile) => [
      await profile.columns(),
      await json(await profile.export('firefox')),
    ]);
    const tables = [
      ...Object.keys(file.shared)
        .filter((name) => name !== 'stringArray')
        .map((name) => [columns.shared[name], file.shared[name]]),
      ...file.threads.flatMap((thread, i) =>
        ['samples', 'markers', 'nativeAllocations'].map((name) => [columns.threads[i][name], thread[name]]),
      ),
      ...file.counters.map((counter, i) => [columns.counters[i].samples, counter.samples]),
    ];
    for (const [got, wanted = {}] of tables) {
      for (const [name, cells] of Object.entries(wanted).filter(([, value]) => Array.isArray(value))) {
        const none = got[name] instanceof Float64Array ? NaN : -1;
        assert.deepEqual([...got[name]], ArrayBuffer.isView(got[name]) ? cells.map((cell) => Number(cell ?? none)) : cells, name);
      }
    }
    assert.deepEqual([columns.meta, columns.libs, columns.shared.stringArray], [file.meta, file.libs, file.shared.stringArray]);
    const { samples } = columns.threads[0];
    assert.ok(samples.stack instanceof Int32Array && samples.time instanceof Float64Array && samples.weight instanceof Float64Array);
  }
});

test('selections apply to columns, views and comparisons', async () => {
  const [before, after] = await Promise.all([open(folded('main;a;b 2\nmain;c 1\n')), open(folded('main;a;b 5\nmain;c 1\n'))]);
  const transforms = ['merge func=b', { op: 'drop-samples', kind: 'func', value: 'c' }];
  const { shared } = await before.columns({ transforms });
  assert.deepEqual(Array.from(shared.funcTable.name, (name) => shared.stringArray[name]).sort(), ['a', 'main']);
  const view = await before.view({ transforms });
  assert.deepEqual(
    view.functions.rows.map(({ name, self }) => `${name} ${self}`),
    ['a 2', 'main 0'],
  );
  const [largest] = (await compare(before, after, { transforms })).functions.rows;
  assert.deepEqual([largest.name, largest.change.self], ['a', 3]);
  assert.equal((await json(await exportComparison(before, after))).threads.length, 3);
  await Promise.all([before.close(), after.close()]);
});

test('a depth-coded trace comes in as columns', async () => {
  const base = 2n ** 60n;
  const depthTrace = {
    strings: ['frame', 'draw'],
    depth: [1, 2],
    name: Uint8Array.of(0, 1),
    startTick: BigUint64Array.of(base, base + 100n),
    endTick: BigUint64Array.of(base + 1000n, base + 400n),
    frames: [{ firstRow: 0, startTick: base, startTime: 0, endTick: base + 1000n, endTime: 10 }],
  };
  const { functions } = await using({ depthTrace }, {}, (profile) => profile.view({ functions: {} }));
  assert.deepEqual(
    functions.rows.map(({ name, self }) => `${name} ${self}`),
    ['frame 7', 'draw 3'],
  );
  await assert.rejects(open({ depthTrace: { ...depthTrace, depth: [1, 1.5] } }), { code: 'usage', message: /depthTrace.depth/ });
});

test('bad input gets a code, a cause and a place, and the next open works', async () => {
  const text = readFileSync(twoProcesses, 'utf8');
  const cases = [
    ['', { code: 'empty' }],
    ['%PDF-1.7\n\0\x01', { code: 'unknown-format' }],
    [text.slice(0, 2000), { code: 'truncated', offset: 2000, message: /^bad\.json: .*cut off.*at byte 2000/ }],
    [text.replace('[4,4.0]', '[9,4.0]'), { code: 'malformed', message: /samples\.stack\[3\] is 9/ }],
  ];
  for (const [content, wanted] of cases)
    await assert.rejects(open(new File([content], 'bad.json')), { name: 'TracefoldError', file: 'bad.json', ...wanted });
  await assert.rejects(open(join(newFolder(), 'absent')), { code: 'io', message: /absent/ });
  await assert.rejects(open(new Response('', { status: 404 })), { code: 'io', message: /404/ });
  await assert.rejects(open(42), { code: 'usage' });
  await assert.rejects(open(gecko, { symbol: [] }), { code: 'usage', message: /did you mean "symbols"/ });
  await using(twoProcesses, {}, async (profile) => {
    await assert.rejects(profile.view({ transform: [] }), { code: 'usage', message: /did you mean "transforms"/ });
    await assert.rejects(profile.view({ invert: 'yes' }), {
      code: 'usage',
      message: /invert has the wrong type: it must be a boolean, not a string/,
    });
    await assert.rejects(profile.export('firefx'), (error) => error instanceof TracefoldError && /"firefox"/.test(error.message));
    assert.equal((await profile.info()).threads.length, 3);
  });
});

/** Folded stacks whose gzip is large enough for the host to inflate. */
const large = Buffer.from(Array.from({ length: 150_000 }, (_, i) => `main;f${(i * i) % 99_991};g${i % 977} 1\n`).join(''));

test('the host inflates, and gives way where the file is odd or damaged', async () => {
  const total = (input) => using(input, {}, async (profile) => (await profile.view({ categories: true })).total);
  const packed = gzipSync(large);
  assert.ok(packed.length > 256 << 10);
  assert.equal(await total(packed), 150_000);
  assert.equal(await total(Buffer.concat([packed, packed, Buffer.alloc(512)])), 300_000);
  await assert.rejects(total(packed.subarray(0, -100)), { code: 'truncated', message: /gzip/ });
  await assert.rejects(total(Buffer.concat([packed.subarray(0, -8), Buffer.alloc(8, 1)])), { code: 'malformed', message: /checksum/ });
});

test('progress rises to the total, and a signal cancels', async () => {
  const seen = [];
  await using(large, { onProgress: ({ loaded, total }) => seen.push(loaded / total) }, () => {});
  assert.ok(seen.length > 3);
  assert.deepEqual([seen[0], seen.at(-1), seen], [0, 1, seen.toSorted((a, b) => a - b)]);
  for (const worker of [true, false]) {
    const control = new AbortController();
    await assert.rejects(open(large, { worker, signal: control.signal, onProgress: ({ loaded }) => loaded > 0 && control.abort() }), {
      code: 'cancelled',
    });
    await assert.rejects(open(large, { worker, signal: control.signal }), { code: 'cancelled' });
  }
  const control = new AbortController();
  const stopped = new Promise((cancel) => {
    const stalled = new ReadableStream({ pull: () => control.abort(), cancel }, { highWaterMark: 0 });
    open(stalled, { signal: control.signal }).catch(() => {});
  });
  await stopped;
});

test('exports run side by side, stop when cancelled, and fail when the profile closes', async () => {
  const profile = await open(large);
  const [dropped, first, second, cut] = await Promise.all([1, 2, 3, 4].map(() => profile.export('firefox')));
  await dropped.cancel();
  const [a, b] = await Promise.all([json(first), json(second)]);
  assert.deepEqual(a.shared.stackTable, b.shared.stackTable);
  const pending = assert.rejects(profile.view(), { code: 'closed' });
  await profile.close();
  await pending;
  await assert.rejects(json(cut), { code: 'closed' });
  await assert.rejects(profile.columns(), { code: 'closed' });
});

test('list names the profiles in a folder', async () => {
  const files = [
    { name: 'run/a.folded', data: folded('a 1\n') },
    { name: 'run/b.json', data: twoProcesses },
  ];
  assert.deepEqual(await list(files), [
    { name: 'run/a.folded', format: 'folded' },
    { name: 'run/b.json', format: 'gecko' },
  ]);
  assert.equal(await exported(files, { member: 'a.folded' }), 'a 1\n');
});

function runModule(flags, source) {
  return execFileSync(process.execPath, [...flags, '--input-type=module', '-e', `import { open } from 'tracefold';${source}`], {
    cwd: root,
    encoding: 'utf8',
  });
}

test('lack of memory is an error, and a profile that is left open does not keep a program running', () => {
  const printed = runModule(
    ['--wasm-max-mem-pages=1600'],
    `const many = Array.from({ length: 2e6 }, (_, i) => 'main;function_' + i + ' 1\\n').join('');
    console.log(await open(new Blob([many])).catch((error) => error.code));
    console.log((await (await open(new Blob(['a 1\\n']))).info()).format);`,
  );
  assert.equal(printed, 'out-of-memory\nfolded\n');
});

test('a profile on the calling thread leaves no timer and no global behind', () => {
  const printed = runModule(
    [],
    `const names = () => Object.keys(globalThis).join();
    const before = names();
    await open(Buffer.from(Array.from({ length: 1e6 }, (_, i) => 'main;function_' + i + ' 1\\n').join('')), { worker: false });
    console.log(process.getActiveResourcesInfo().includes('Timeout'), names() === before);`,
  );
  assert.equal(printed, 'false true\n');
});

test('a hundred opens and closes do not grow the process', () => {
  const growth = runModule(
    ['--expose-gc'],
    `async function cycle(times) {
      while (times--) await open(${JSON.stringify(twoProcesses)}).then((profile) => profile.columns().then(() => profile.close()));
      gc();
      return process.memoryUsage.rss();
    }
    const warm = await cycle(20);
    console.log((await cycle(100)) - warm);`,
  );
  // One engine that stayed behind would hold more than 10 MB.
  assert.ok(Number(growth) < 60e6, `${growth} bytes more`);
});
