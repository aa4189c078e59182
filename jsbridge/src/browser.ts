import { blobSource } from './client/blob.ts';
import type { Platform, WorkerPort } from './client/platform.ts';
import { chunksOf, streamOf } from './client/sources.ts';
import { fail } from './error.ts';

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

  gunzip: (chunks) => chunksOf(streamOf<BufferSource>(chunks).pipeThrough(new DecompressionStream('gzip'))),
};
