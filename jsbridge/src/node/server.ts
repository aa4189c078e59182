import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { extname } from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { Source } from '../client/platform.ts';

const STEP = 1 << 20;
const TYPES: Record<string, string> = {
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript',
  '.css': 'text/css',
  '.svg': 'image/svg+xml',
  '.wasm': 'application/wasm',
};

/** Serves each source at `prefix` plus its name, and nothing else. Returns the address of the prefix. */
export async function serveSources(sources: Source[], port: number, prefix: string): Promise<string> {
  const byPath = new Map(sources.map((source) => [prefix + source.name, source]));
  const server = createServer((request, response) => {
    // A page elsewhere can point its own host name at loopback.
    const isLocal = /^(127\.0\.0\.1|localhost)(:\d+)?$/.test(request.headers.host ?? '');
    const source = isLocal && request.method === 'GET' ? byPath.get(pathOf(request.url ?? '')) : undefined;
    if (!source) return void response.writeHead(404).end('Not found\n');
    const type = source.name.startsWith('/files/') ? undefined : TYPES[extname(source.name)];
    response.writeHead(200, {
      'content-type': type ?? 'application/octet-stream',
      'content-length': source.size,
      'x-content-type-options': 'nosniff',
      'cross-origin-resource-policy': 'same-origin',
      'cache-control': 'no-store',
    });
    pipeline(bytesOf(source), response).catch(() => undefined); // the browser sees a short answer
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}${prefix}/`;
}

function pathOf(url: string): string {
  try {
    return decodeURIComponent(url.split('?')[0] ?? '').replace(/\/$/, '/index.html');
  } catch {
    return '';
  }
}

async function* bytesOf(source: Source): AsyncGenerator<Uint8Array> {
  for (let offset = 0; offset < source.size; offset += STEP)
    yield await source.read(offset, new Uint8Array(Math.min(STEP, source.size - offset)));
}
