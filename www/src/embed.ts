// The viewer in an iframe, driven by messages. See docs/embedding.md.
//
// This page fetches no profile itself. If it did, a foreign page could frame it
// and read through it whatever else this origin serves.

import type { ExportFormat, ExportOptions, Profile, ViewRequest } from 'tracefold';
import { fromFragment } from './model/fragment.ts';
import type { ViewState } from './model/state.ts';
import { messageOf } from './model/text.ts';
import type { ViewerFiles, ViewerOptions } from './viewer.ts';
import './viewer.ts';

interface Request extends ViewerOptions {
  type: string;
  id?: unknown;
  files: ViewerFiles;
  request?: ViewRequest;
  format?: ExportFormat;
  options?: ExportOptions;
}

const viewer = document.querySelector('tracefold-viewer');
if (!viewer) throw new Error('the page has no <tracefold-viewer>');

const parameters = new URLSearchParams(location.search);
// An opaque origin, such as that of `*` or of a file, names nobody in particular.
const origins = new Set(
  parameters.getAll('origin').flatMap((text) => (URL.canParse(text) && new URL(text).origin !== 'null' ? [new URL(text).origin] : [])),
);

const profile = (): Profile => {
  if (!viewer.profile) throw Object.assign(new Error('no profile is open'), { code: 'usage' });
  return viewer.profile;
};

const handlers = new Map<string, (request: Request) => unknown>([
  ['ping', () => true],
  ['open', ({ files, member, weight, state }) => viewer.open(files, { member, weight, state }).then(() => profile().info())],
  ['compare', ({ files, member }) => viewer.compare(files, { member })],
  ['symbolize', ({ files }) => viewer.symbolize(files).then(async () => (await profile().info()).modules)],
  ['state', ({ state = {} }): ViewState => (viewer.setState(state), viewer.state)],
  ['view', ({ request }) => profile().view(request)],
  ['export', async ({ format, options }) => new Response(await profile().export(format, options)).blob()],
  ['close', () => viewer.close()],
]);

async function answer(request: Request): Promise<object> {
  const handler = handlers.get(request.type.slice('tracefold:'.length));
  try {
    if (!handler) throw new Error(`there is no request of the type ${request.type}`);
    return { result: await handler(request) };
  } catch (error) {
    return { error: { code: (error as { code?: unknown }).code ?? 'usage', message: messageOf(error) } };
  }
}

function announce(message: object): void {
  for (const origin of origins) parent.postMessage(message, origin);
}

addEventListener('message', ({ data, origin, source }: MessageEvent<Request | null>) => {
  if (
    source !== parent ||
    parent === window ||
    !origins.has(origin) ||
    typeof data?.type !== 'string' ||
    !data.type.startsWith('tracefold:')
  )
    return;
  void answer(data).then((reply) => parent.postMessage({ type: 'tracefold:reply', id: data.id, ...reply }, origin));
});

viewer.setAttribute('theme', parameters.get('theme') ?? 'auto');
viewer.setState(fromFragment(location.hash).state);
viewer.listenTo(document);
viewer.addEventListener('statechange', () => announce({ type: 'tracefold:statechange', state: viewer.state }));
announce({ type: 'tracefold:ready' });
