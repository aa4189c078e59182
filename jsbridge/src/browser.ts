import type { Platform, WorkerPort } from './client/platform.ts';
import { blobSource, chunksOf, streamOf } from './client/sources.ts';
import { fail } from './error.ts';

const PIECE = 1 << 20;

// Bundlers find the worker and the wasm by the exact form of the two `new URL` expressions.
export const browser: Platform = {
  async compile(url = new URL('./tracefold.wasm', import.meta.url)) {
    const response = await fetch(url);
    if (!response.ok) throw new Error(`${response.url} answered ${response.status}`);
    return response.headers.get('content-type') === 'application/wasm'
      ? WebAssembly.compileStreaming(response)
      : WebAssembly.compile(await response.arrayBuffer());
  },

  spawn({ workerURL }): WorkerPort {
    const worker = workerURL
      ? new Worker(workerURL, { type: 'module' })
      : new Worker(new URL('./worker.js', import.meta.url), { type: 'module' });
    return {
      post: (message, transfer) => worker.postMessage(message, transfer),
      listen: (receive) => worker.addEventListener('message', (event: MessageEvent<unknown>) => receive(event.data)),
      onDeath(report): void {
        worker.addEventListener('error', (event) => report(event.message || 'its script did not load'));
        worker.addEventListener('messageerror', () => report('there is no memory for its answer'));
      },
      setBusy: () => undefined,
      terminate: () => Promise.resolve(worker.terminate()),
    };
  },

  sourcesAt: () => Promise.reject(fail('usage', 'a path can be opened only in Node; for a URL, pass the result of `fetch`')),

  // A browser moves a large Blob to its disk.
  spool: async (name, chunks) => blobSource(name, await new Response(streamOf(chunks)).blob()),

  async *gunzip(chunks) {
    const inflated = streamOf(chunks as AsyncIterable<BufferSource>).pipeThrough(new DecompressionStream('gzip'));
    let piece = new Uint8Array(PIECE);
    let filled = 0;
    for await (const chunk of chunksOf(inflated)) {
      if (filled + chunk.length > piece.length) {
        if (filled > 0) yield piece.subarray(0, filled);
        [piece, filled] = [new Uint8Array(Math.max(PIECE, chunk.length)), 0];
      }
      piece.set(chunk, filled);
      filled += chunk.length;
    }
    if (filled > 0) yield piece.subarray(0, filled);
  },
};
