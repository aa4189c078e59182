// Serves the site and the named files on loopback.

import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { basename, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Source } from '../client/platform.ts';
import { addSources } from '../client/sources.ts';
import { node } from '../node/platform.ts';
import { serveSources } from '../node/server.ts';
import { print } from './output.ts';

export async function view(paths: string[], flags: { symbols?: string[]; port: number; open: boolean }): Promise<void> {
  const site = await node.sourcesAt(fileURLToPath(new URL('../www/dist', import.meta.url)), '');
  // Every run has a new address, so the service worker would leave one more copy of the site in the browser each time.
  const served = site.filter(({ name }) => name !== '/offline.js');
  const fragment = new URLSearchParams();
  for (const [key, list] of [
    ['profileURL', paths],
    ['symbolsURL', flags.symbols ?? []],
  ] as const) {
    for (const path of list) {
      const sources: Source[] = [];
      const content = path === '-' ? { name: 'input', data: process.stdin } : { name: basename(resolve(path)), data: path };
      await addSources(sources, content, path, { platform: node, report: () => undefined, guard: (wait) => wait() });
      const folder = `files/${fragment.size}`;
      for (const source of sources) {
        served.push({ ...source, name: `/${folder}/${source.name}` });
        fragment.append(key, `${folder}/${source.name.split('/').map(encodeURIComponent).join('/')}`);
      }
    }
  }
  // Other users of this machine can reach the port, but cannot guess the path.
  const address = `${await serveSources(served, flags.port, `/${randomUUID()}`)}#${fragment.toString()}`;
  await print([address]);
  if (flags.open && process.stdout.isTTY) {
    const opener = { darwin: 'open', win32: 'explorer' }[process.platform as string] ?? 'xdg-open';
    spawn(opener, [address], { stdio: 'ignore', detached: true })
      .on('error', () => undefined)
      .unref();
  }
}
