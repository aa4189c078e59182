// Builds the site into www/dist/, from www/ and the package in dist/.

import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { copyFileSync, cpSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

process.chdir(fileURLToPath(new URL('.', import.meta.url)));

const common = {
  absWorkingDir: process.cwd(),
  bundle: true,
  minify: true,
  format: 'esm',
  target: 'es2022',
  outdir: 'dist',
  logLevel: 'warning',
};

/** The element's styles lie in its shadow root, so they travel inside the script. */
const inlineStyles = {
  name: 'inline-styles',
  setup(bundler) {
    bundler.onLoad({ filter: /\.css$/ }, async ({ path }) => {
      const { outputFiles } = await build({ ...common, entryPoints: [path], write: false });
      return { contents: outputFiles[0].text, loader: 'text' };
    });
  },
};

const sharedViewer = {
  name: 'shared-viewer',
  setup: (bundler) => bundler.onResolve({ filter: /\/viewer\.ts$/ }, () => ({ path: './viewer.js', external: true })),
};

rmSync('dist', { recursive: true, force: true });
cpSync('static', 'dist', { recursive: true });
mkdirSync('dist/examples');
for (const name of ['firefox.json.gz', 'uftrace.tar.gz']) copyFileSync(`examples/${name}`, `dist/examples/${name}`);
copyFileSync('../dist/tracefold.wasm', 'dist/tracefold.wasm');
await build({ ...common, entryPoints: { viewer: 'src/viewer.ts', worker: '../dist/worker.js' }, plugins: [inlineStyles] });
await build({ ...common, entryPoints: ['src/page.ts', 'src/embed.ts'], plugins: [sharedViewer] });
const tsc = createRequire(import.meta.url).resolve('typescript/bin/tsc');
execFileSync(process.execPath, [
  tsc,
  '--noCheck',
  '--noEmit',
  'false',
  '--declaration',
  '--emitDeclarationOnly',
  '--rootDir',
  'src',
  '--outDir',
  '../dist/types/www',
]);

const files = readdirSync('dist', { recursive: true })
  .filter((name) => statSync(`dist/${name}`).isFile())
  .sort();
const version = files
  .reduce((hash, name) => hash.update(readFileSync(`dist/${name}`)), createHash('sha256'))
  .digest('hex')
  .slice(0, 16);
const urls = files.map((name) => (name === 'index.html' ? './' : name.replaceAll(sep, '/')));
await build({
  ...common,
  format: 'iife',
  entryPoints: ['src/offline.ts'],
  define: { FILES: JSON.stringify(urls), VERSION: JSON.stringify(version) },
});
