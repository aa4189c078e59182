// The site: keeps the viewer's scene in the URL and the history.

import { fromFragment, toFragment } from './model/fragment.ts';
import { same, type Scene, type Source } from './model/state.ts';
import './viewer.ts';

const THEME_KEY = 'tracefold-theme';
/** Browsers refuse a history that changes as often as a pointer moves. */
const REPLACE_MS = 150;

const viewer = document.querySelector('tracefold-viewer');
if (!viewer) throw new Error('the page has no <tracefold-viewer>');

// A URL cannot hold files, so an entry of the history names its sources by an id.
const visit = Math.random();
const sources: Pick<Scene, 'source' | 'other'>[] = [];
let delayed: { timer: number; write: () => void } | undefined;

function idOf({ source, other }: Scene): number {
  const id = sources.findIndex((known) => known.source === source && known.other === other);
  return id < 0 ? sources.push({ source, other }) - 1 : id;
}

function takeDelayed(): (() => void) | undefined {
  const { timer, write } = delayed ?? {};
  clearTimeout(timer);
  delayed = undefined;
  return write;
}

function record(scene: Scene, replace: boolean): void {
  const fragment = toFragment(scene);
  const [entry, url] = [{ visit, id: idOf(scene) }, location.pathname + location.search + (fragment && `#${fragment}`)];
  if (replace) {
    delayed = {
      timer: delayed?.timer ?? window.setTimeout(() => takeDelayed()?.(), REPLACE_MS),
      write: () => history.replaceState(entry, '', url),
    };
    return;
  }
  takeDelayed()?.();
  history.pushState(entry, '', url);
}

/** A link to the same URLs, or a fragment edited by hand, keeps what is open. */
function sceneOfLocation(current: Scene): Scene {
  const linked = fromFragment(location.hash);
  const entry = history.state as { visit?: number; id?: number } | null;
  if (entry?.visit === visit) return { ...sources[entry.id ?? -1], state: linked.state };
  if (!linked.source) return current.source?.files ? { ...current, state: linked.state } : { state: linked.state };
  const keep = (wanted?: Source, open?: Source): Source | undefined => (same(wanted, open) ? open : wanted);
  return { source: keep(linked.source, current.source), other: keep(linked.other, current.other), state: linked.state };
}

const follow = (): void => {
  takeDelayed();
  const scene = sceneOfLocation(viewer.scene);
  history.replaceState({ visit, id: idOf(scene) }, '');
  // The viewer shows what went wrong.
  viewer.show(scene).catch(() => undefined);
};

viewer.addEventListener('statechange', (event) => record(viewer.scene, (event as CustomEvent<{ replace: boolean }>).detail.replace));
viewer.addEventListener('profilechange', (event) => {
  const { name } = (event as CustomEvent<{ name?: string }>).detail;
  document.title = name ? `${name} – Tracefold` : 'Tracefold';
  viewer.focus();
});
addEventListener('popstate', follow);
viewer.listenTo(document);
follow();

// A browser that blocks storage throws on the mere use of it, and the theme then lasts for the visit.
try {
  const storage = localStorage;
  viewer.setAttribute('theme', storage.getItem(THEME_KEY) ?? 'auto');
  viewer.addEventListener('themechange', (event) => storage.setItem(THEME_KEY, (event as CustomEvent<string>).detail));
} catch {
  viewer.setAttribute('theme', 'auto');
}

// Only secure contexts have service workers. Without one, the site needs the network.
if ('serviceWorker' in navigator)
  addEventListener('load', () => void navigator.serviceWorker.register('offline.js').catch(() => undefined));
