let nowhere: MessagePort | undefined;

/** Frees a buffer now. Collectors let a hundred MB of them pile up first. */
export function free({ buffer }: Uint8Array): void {
  if (buffer.byteLength === 0) return;
  const { transfer } = buffer as { transfer?: (length: number) => unknown };
  if (transfer) return void transfer.call(buffer, 0);
  // Node 20 has no `transfer`, but lets go of what is sent through a closed port.
  if (!nowhere) (nowhere = new MessageChannel().port1).close();
  nowhere.postMessage(undefined, [buffer]);
}
