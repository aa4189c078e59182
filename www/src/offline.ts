// The service worker. The network comes first, so a visitor never gets an old
// site while a new one can be had; the stored copy is for when it cannot.

/** Both come from the build. */
declare const FILES: string[];
declare const VERSION: string;

// The few members used here of a scope whose types cannot be loaded beside the DOM's.
interface WorkerEvent {
  request: Request;
  waitUntil(work: Promise<unknown>): void;
  respondWith(response: Promise<Response>): void;
}
const scope = self as unknown as {
  registration: { scope: string };
  clients: { claim(): Promise<void> };
  skipWaiting(): Promise<void>;
  addEventListener(type: string, listener: (event: WorkerEvent) => void): void;
};

// Several copies of the site may share an origin, and with it the caches.
const prefix = `tracefold ${scope.registration.scope} `;
const cacheName = prefix + VERSION;
const urls = new Set(FILES.map((file) => new URL(file, scope.registration.scope).href));

async function store(): Promise<void> {
  const cache = await caches.open(cacheName);
  await cache.addAll([...urls].map((url) => new Request(url, { cache: 'no-cache' })));
  await scope.skipWaiting();
}

async function takeOver(): Promise<void> {
  for (const name of await caches.keys()) if (name.startsWith(prefix) && name !== cacheName) await caches.delete(name);
  await scope.clients.claim();
}

scope.addEventListener('install', (event) => event.waitUntil(store()));
scope.addEventListener('activate', (event) => event.waitUntil(takeOver()));
scope.addEventListener('fetch', (event) => {
  const url = event.request.url.replace(/[?#].*/, '').replace(/\/index\.html$/, '/');
  if (event.request.method !== 'GET' || !urls.has(url)) return;
  event.respondWith(fetch(event.request).catch(async () => (await caches.match(url, { cacheName })) ?? Response.error()));
});

export {};
