// Gets files from a drop, a paste, a file chooser or URLs.

import type { NamedContent, Progress } from 'tracefold';
import { messageOf } from './text.ts';

export function named(file: File): NamedContent {
  return { name: file.webkitRelativePath || file.name, data: file };
}

/** Must be called during the event, after which the browser empties `transfer`. */
export async function transferredFiles(transfer: DataTransfer): Promise<NamedContent[]> {
  const items = [...transfer.items]
    .filter(({ kind }) => kind === 'file')
    .map((item) => ({ entry: item.webkitGetAsEntry(), file: item.getAsFile() }));
  const text = items.length === 0 ? transfer.getData('text/plain') : '';
  const files: NamedContent[] = text ? [{ name: 'pasted text', data: new Blob([text]) }] : [];
  for (const { entry, file } of items) {
    if (entry?.isDirectory) await walk(entry, files);
    else if (file) files.push(named(file));
  }
  return files;
}

async function walk(entry: FileSystemEntry, files: NamedContent[]): Promise<void> {
  if (entry.isFile) {
    files.push({
      name: entry.fullPath.slice(1),
      data: await new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject)),
    });
    return;
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (batch.length === 0) return;
    for (const child of batch) await walk(child, files);
  }
}

/** The path below the page's folder, since the files of a folder are told by theirs. */
function nameOf(url: URL): string {
  if (!url.protocol.startsWith('http')) return 'profile';
  const folder = new URL('.', location.protocol.startsWith('http') ? location.href : url).pathname;
  const path = url.pathname.slice(url.pathname.startsWith(folder) ? folder.length : 1) || url.host;
  try {
    return decodeURIComponent(path);
  } catch {
    return path;
  }
}

export async function download(urls: string[], signal: AbortSignal, onProgress: (progress: Progress) => void): Promise<NamedContent[]> {
  const progress: Progress = { phase: 'receive', loaded: 0, total: 0 };
  const files: NamedContent[] = [];
  const get = async (address: string): Promise<NamedContent> => {
    const url = new URL(address, document.baseURI);
    const response = await fetch(url, { signal }).catch((error: unknown) => {
      const hint = url.origin === location.origin ? '' : '; a server at another origin must allow the request with CORS';
      throw new Error(messageOf(error) + hint, { cause: error });
    });
    if (!response.ok) throw new Error(`the server answered ${response.status} ${response.statusText}`.trimEnd());
    if (urls.length === 1 && !response.headers.has('content-encoding')) progress.total = Number(response.headers.get('content-length'));
    const counter = new TransformStream<Uint8Array, Uint8Array>({
      transform(chunk, controller): void {
        progress.loaded += chunk.length;
        onProgress(progress);
        controller.enqueue(chunk);
      },
    });
    return { name: nameOf(url), data: await new Response(response.body?.pipeThrough(counter)).blob() };
  };
  // Browsers fail when thousands of requests wait at once, so a few loops share the list.
  const queue = urls.entries();
  const loop = async (): Promise<void> => {
    for (const [index, address] of queue) {
      files[index] = await get(address).catch((error: unknown) => {
        throw new Error(`cannot fetch ${address}: ${messageOf(error)}`, { cause: error });
      });
    }
  };
  await Promise.all(Array.from({ length: 6 }, loop));
  return files;
}
