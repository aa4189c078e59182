import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { example, newFolder, root } from './support/command.js';

const run = (cwd, command, ...args) => execFileSync(command, args, { cwd, encoding: 'utf8', stdio: 'pipe' });

/** A repository of the files as they are now, committed or not, with nothing built. */
function freshRepository() {
  const folder = newFolder();
  for (const file of run(root, 'git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard').split('\0')) {
    if (file && existsSync(join(root, file))) cpSync(join(root, file), join(folder, file));
  }
  run(folder, 'git', 'init', '-q');
  run(folder, 'git', 'add', '.');
  run(folder, 'git', '-c', 'user.name=test', '-c', 'user.email=test@example.invalid', 'commit', '-qm', 'Test');
  return folder;
}

function checkInstalled(source) {
  const app = newFolder();
  writeFileSync(join(app, 'package.json'), '{"type":"module"}');
  run(app, 'npm', 'install', '--no-audit', '--no-fund', '--prefer-offline', source);
  run(app, join(app, 'node_modules/.bin/tracefold'), 'convert', example('firefox.json.gz'), '-o', 'out.json');
  const { threads } = JSON.parse(readFileSync(join(app, 'out.json'), 'utf8'));
  writeFileSync(
    join(app, 'app.ts'),
    `import { open, type Columns } from 'tracefold';
    const columns: Columns = await (await open('out.json')).columns();
    const times: Float64Array = columns.threads[0].samples.time;
    console.log(times.length);`,
  );
  run(app, join(root, 'node_modules/.bin/tsc'), '--strict', '--module', 'nodenext', '--target', 'es2022', 'app.ts');
  assert.equal(Number(run(app, process.execPath, 'app.js')), threads[0].samples.length);
  assert.ok(existsSync(join(app, 'node_modules/tracefold/www/dist/index.html')));
}

test('the package works when installed from a git URL', () => {
  checkInstalled(`git+${pathToFileURL(freshRepository())}`);
});

test('the package works when installed from npm pack', () => {
  const folder = freshRepository();
  run(folder, 'npm', 'ci', '--ignore-scripts', '--no-audit', '--no-fund', '--prefer-offline');
  checkInstalled(join(folder, run(folder, 'npm', 'pack', '--silent').trim().split('\n').at(-1)));
});
