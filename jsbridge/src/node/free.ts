import { MessageChannel, type MessagePort } from 'node:worker_threads';

let nowhere: MessagePort | undefined;

/** Frees a buffer now, by sending it through a closed port. The collector lets a hundred MB of them pile up first. */
export function free({ buffer }: Uint8Array): void {
  if (!nowhere) (nowhere = new MessageChannel().port1).close();
  nowhere.postMessage(undefined, [buffer as ArrayBuffer]);
}
