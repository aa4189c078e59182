import { readFileSync } from 'node:fs';
import { pipeline } from 'node:stream';
import { Worker } from 'node:worker_threads';
import { createGunzip } from 'node:zlib';
import type { Platform, WorkerPort } from '../client/platform.ts';
import { sourcesAt, spool } from './files.ts';
import { free } from './free.ts';
import { LocalReader } from './localReader.ts';

export const node: Platform = {
  async compile(url = new URL('./tracefold.wasm', import.meta.url)) {
    const bytes = readFileSync(url);
    const compiled = WebAssembly.compile(bytes);
    free(bytes); // V8 has its own copy
    return compiled;
  },

  spawn(): WorkerPort {
    // A worker refuses some of the flags that its program may have, such as --input-type.
    const worker = new Worker(new URL('./node-worker.js', import.meta.url), { execArgv: [] });
    return {
      post: (message, transfer) => worker.postMessage(message, transfer),
      listen: (receive) => worker.on('message', receive),
      onDeath: (report) => worker.on('error', (error) => report(error.message)).on('exit', (code) => report(`exit code ${code}`)),
      setBusy: (busy) => (busy ? worker.ref() : worker.unref()),
      terminate: () => worker.terminate(),
    };
  },

  sourcesAt,
  spool,

  gunzip: (chunks) => pipeline(chunks, createGunzip({ chunkSize: 1 << 20 }), () => undefined),

  localFiles: () => new LocalReader(),
};
