import { inTurn } from '../inTurn.ts';
import type { Bytes } from '../protocol.ts';
import type { Source } from './platform.ts';

/** Reading slices is a third as fast as streaming, and in Chromium keeps them all in memory. */
const STREAM_FROM = 4 << 20;
const MAX_STREAMS = 4;

export function blobSource(name: string, blob: Blob): Source {
  /** By the offset at which an earlier read ended, with the stream that is there, if any. */
  const ends = new Map<number, ReadableStreamBYOBReader | undefined>();
  const enqueue = inTurn();

  function forget(offset: number): void {
    ends
      .get(offset)
      ?.cancel()
      .catch(() => undefined);
    ends.delete(offset);
  }

  async function read(offset: number, into: Bytes): Promise<Bytes> {
    const { length } = into;
    const stream = ends.get(offset) ?? (ends.has(offset) && blob.size - offset > STREAM_FROM ? readerOf(blob.slice(offset)) : undefined);
    ends.delete(offset);
    const bytes = stream ? await fill(stream, into) : new Uint8Array(await blob.slice(offset, offset + length).arrayBuffer());
    forget(offset + length);
    ends.set(offset + length, stream);
    for (const oldest of [...ends.keys()].slice(0, -MAX_STREAMS)) forget(oldest);
    return bytes;
  }

  return {
    name,
    size: blob.size,
    read: (offset, into) => enqueue(() => read(offset, into)),
    release: () => Promise.resolve(void enqueue(() => Promise.resolve([...ends.keys()].forEach(forget)))),
  };
}

/** Safari's streams cannot read into our buffers. */
function readerOf(blob: Blob): ReadableStreamBYOBReader | undefined {
  try {
    return blob.stream().getReader({ mode: 'byob' });
  } catch {
    return undefined;
  }
}

/** Each read takes the buffer away and gives it back. */
async function fill(stream: ReadableStreamBYOBReader, into: Bytes): Promise<Bytes> {
  const { length } = into;
  let { buffer } = into;
  for (let filled = 0; filled < length;) {
    const { value, done } = await stream.read(new Uint8Array(buffer, filled, length - filled));
    if (done) throw new Error('the file has shrunk');
    [buffer, filled] = [value.buffer, filled + value.length];
  }
  return new Uint8Array(buffer, 0, length);
}
