// Builds the package into dist/ and then, unless the argument is "package", the site into www/dist/.

import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

function run(command, args, env = {}) {
  try {
    return execFileSync(command, args, { env: { ...process.env, ...env }, encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'] });
  } catch (error) {
    console.error(error.code === 'ENOENT' ? `Building Tracefold needs ${command} on the PATH.` : error.stdout);
    process.exit(1);
  }
}

/** A digest of both sides of the boundary, by which they know each other at start. */
function buildId() {
  const hash = createHash('sha256').update(run('go', ['env', 'GOVERSION']));
  for (const folder of ['jsbridge', 'core/service']) {
    for (const file of readdirSync(folder, { recursive: true }).sort()) {
      if (/\.(go|ts)$/.test(file)) hash.update(readFileSync(join(folder, file)));
    }
  }
  return hash.digest('hex').slice(0, 16);
}

/** Serves the toolchain's wasm_exec.js as a module that leaves the real globals alone. */
function goRuntime(id) {
  const source = readFileSync(join(run('go', ['env', 'GOROOT']).trim(), 'lib/wasm/wasm_exec.js'), 'utf8');
  const contents = `/*! wasm_exec.js: Copyright 2018 The Go Authors. BSD-3-Clause. */
    export const buildId = '${id}';
    export function newGo(globalThis, fs, setTimeout) {\n${source}\nreturn new globalThis.Go(); }`;
  return {
    name: 'go-runtime',
    setup(bundler) {
      bundler.onResolve({ filter: /^go-runtime$/ }, ({ path }) => ({ path, namespace: 'go' }));
      bundler.onLoad({ filter: /./, namespace: 'go' }, () => ({ contents }));
    },
  };
}

const id = buildId();
rmSync('dist', { recursive: true, force: true });
mkdirSync('dist');
const linked = '.cache/linked.wasm';
// Inlining only adds size to code that seldom runs.
const cold = ['fmt', 'reflect', 'time', 'log', 'regexp/syntax', 'encoding/json', 'archive/...', 'crypto/...', 'debug/...', 'net/...'];
cold.push('github.com/ianlancetaylor/demangle', 'github.com/tinylib/...', './core/service', './core/marker/upgrade');
cold.push('os', 'syscall', 'math/big', './core/query', './core/symbolize', './core/format', './core/format/container');
const flags = ['-trimpath', '-buildvcs=false', `-ldflags=-buildid= -X main.buildID=${id}`, ...cold.map((name) => `-gcflags=${name}=-l`)];
run('go', ['build', ...flags, '-o', linked, './wasm'], { GOOS: 'js', GOARCH: 'wasm' });
// NAMES=1 keeps function names and line numbers, for profiling and debugging.
run('go', ['run', './scripts/relink', `-names=${Boolean(process.env.NAMES)}`, linked, 'dist/tracefold.wasm']);

const common = { bundle: true, format: 'esm', outdir: 'dist', target: 'es2022', plugins: [goRuntime(id)], logLevel: 'warning' };
await build({ ...common, entryPoints: { index: 'jsbridge/src/index.ts', worker: 'jsbridge/src/worker.ts' } });
await build({
  ...common,
  platform: 'node',
  entryPoints: { node: 'jsbridge/src/node/index.ts', 'node-worker': 'jsbridge/src/node/worker.ts' },
});
await build({
  ...common,
  platform: 'node',
  entryPoints: { cli: 'jsbridge/src/cli/main.ts' },
  define: { VERSION: JSON.stringify(JSON.parse(readFileSync('package.json', 'utf8')).version) },
  // The argument parser is CommonJS.
  banner: { js: "import { createRequire } from 'node:module'; const require = createRequire(import.meta.url);" },
});
run(process.execPath, [createRequire(import.meta.url).resolve('typescript/bin/tsc'), '-p', 'jsbridge', '--noCheck']);

if (process.argv[2] !== 'package' && existsSync('www/build.mjs')) process.stdout.write(run(process.execPath, ['www/build.mjs']));
