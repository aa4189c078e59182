// Firefox Profiler's /from-post-message/ protocol.

const POLL_MS = 100;
const PATIENCE_MS = 60_000;

function ready(target: Window, origin: string, signal: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    const deadline = Date.now() + PATIENCE_MS;
    const finish = (problem?: string): void => {
      clearInterval(timer);
      removeEventListener('message', listen);
      if (problem) reject(new Error(problem));
      else resolve();
    };
    const listen = (event: MessageEvent<{ name?: unknown } | null>): void => {
      if (event.source === target && event.origin === origin && event.data?.name === 'ready:response') finish();
    };
    const timer = setInterval(() => {
      if (signal.aborted || target.closed) finish('The tab was closed before it had the profile.');
      else if (Date.now() > deadline) finish(`${origin} did not answer. Download the profile and load it there instead.`);
      else target.postMessage({ name: 'ready:request' }, origin);
    }, POLL_MS);
    addEventListener('message', listen);
  });
}

/** Opens the tab before anything is awaited, since browsers allow that only during a click. */
export async function handOver(address: string, write: () => Promise<Blob>, signal: AbortSignal): Promise<void> {
  const url = new URL('from-post-message/', address.endsWith('/') ? address : `${address}/`);
  const target = window.open(url, '_blank');
  if (!target) throw new Error('The browser blocked the new tab. Allow pop-ups for this page and try again.');
  try {
    const [profile] = await Promise.all([write().then((blob) => blob.arrayBuffer()), ready(target, url.origin, signal)]);
    target.postMessage({ name: 'inject-profile', profile }, url.origin, [profile]);
  } catch (error) {
    target.close();
    throw error;
  }
}
