// The examples in the docs run, and their links lead somewhere.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { copyFileSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { test } from 'node:test';
import { example, newFolder, root } from './support/command.js';

const pages = [
  'README.md',
  ...readdirSync(join(root, 'docs'))
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];
const read = (page) => readFileSync(join(root, page), 'utf8');

/** A project with the package installed and the files that the examples name. */
function project() {
  const folder = newFolder();
  mkdirSync(join(folder, 'node_modules/.bin'), { recursive: true });
  symlinkSync(root, join(folder, 'node_modules/tracefold'));
  symlinkSync(join(root, 'dist/cli.js'), join(folder, 'node_modules/.bin/tracefold'));
  copyFileSync(example('firefox.json.gz'), join(folder, 'profile.json.gz'));
  execFileSync('tar', ['xzf', example('uftrace.tar.gz')], { cwd: folder });
  writeFileSync(join(folder, 'before.folded'), 'main;parse 6\nmain;draw 4\n');
  writeFileSync(join(folder, 'after.folded'), 'main;parse 9\nmain;draw 4\n');
  return {
    cwd: folder,
    encoding: 'utf8',
    stdio: 'pipe',
    env: { ...process.env, PATH: join(folder, 'node_modules/.bin') + delimiter + process.env.PATH },
  };
}

for (const page of ['README.md', 'docs/api.md', 'docs/command.md']) {
  test(`the examples of ${page} run`, () => {
    const blocks = [...read(page).matchAll(/^```(js|sh)\n([^]*?)^```/gm)];
    assert.ok(blocks.length > 0);
    for (const [, language, code] of blocks) {
      const [program, ...flags] = language === 'js' ? [process.execPath, '--input-type=module', '-e'] : ['sh', '-ec'];
      assert.doesNotMatch(execFileSync(program, [...flags, code], project()), /^$|undefined/, code);
    }
  });
}

test('links within the docs lead to a file and a heading', () => {
  const anchors = (page) =>
    [...read(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  for (const page of pages) {
    for (const [link, path, anchor] of read(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)) {
      const target = path ? join(dirname(page), path) : page;
      assert.ok(existsSync(join(root, target)) && (!anchor || anchors(target).includes(anchor)), `${page}: ${link}`);
    }
  }
});
