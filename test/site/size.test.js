import assert from 'node:assert/strict';
import { test } from 'node:test';
import { siteSize } from '../../scripts/bench/page.mjs';

test('the whole site is at most 2.5 MB gzipped', () => {
  assert.ok(siteSize() <= 2.5e6, `it is ${siteSize()} bytes`);
});
