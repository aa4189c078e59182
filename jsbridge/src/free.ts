let nowhere: MessagePort | undefined;

/** Frees a buffer now, by sending it nowhere. Collectors let a hundred MB of them pile up first. */
export function free({ buffer }: Uint8Array): void {
  if (!nowhere) (nowhere = new MessageChannel().port1).close();
  if (buffer.byteLength > 0) nowhere.postMessage(undefined, [buffer]);
}
