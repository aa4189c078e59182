import assert from 'node:assert/strict';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { open } from '../dist/node.js';

const script = Buffer.from('app 1 1.000000: 1 cpu-clock:\n\t1010 [unknown] (/opt/app)\n\t2021 [unknown] (/opt/app)\n\n');
const stacks = async (profile) => (await new Response(await profile.export('folded')).text()).match(/^(0x\S+) /m)[1];

test('a resolver names addresses, and its answers can be saved and attached', async (t) => {
  const requests = [];
  const resolver = (request) => {
    requests.push([request.module.name, request.addresses, request.fileOffsets]);
    return [
      {
        frames: [
          { function: '_Z5innerv', file: null, line: null },
          { function: 'outer', file: 'a.c', line: 3 },
        ],
        size: null,
      },
      null,
    ];
  };
  const resolved = await open(script, { resolver });
  t.after(() => resolved.close());
  assert.deepEqual(requests, [['app', [0x1010, 0x2020], true]]);
  assert.equal(await stacks(resolved), '0x2020;outer;inner()');

  const saved = await new Response(await resolved.exportSymbols()).arrayBuffer();
  const again = await open(script, { symbols: gzipSync(saved) });
  t.after(() => again.close());
  assert.equal(await stacks(again), '0x2020;outer;inner()');
});

test('a damaged binary is named, and the profile stays usable', async (t) => {
  const profile = await open(script);
  t.after(() => profile.close());
  await assert.rejects(profile.symbolize(new File(['\x7fELF\x02\x01\x01'], 'app')), { code: 'truncated', file: 'app' });
  assert.equal(await stacks(profile), '0x2020;0x1010');
});
