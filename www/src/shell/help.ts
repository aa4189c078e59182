import { ACTIONS } from '../panels/frames.ts';
import { h } from '../widgets/dom.ts';
import type { Popups } from '../widgets/popups.ts';

const GROUPS: Record<string, [keys: string, effect: string][]> = {
  Anywhere: [
    ['1 … 6', 'Switch view'],
    ['/', 'Search'],
    ['t', 'Add a step'],
    ['i', 'Invert'],
    ['h', 'Hide idle samples'],
    ['n p', 'Next, previous thread'],
    ['z', 'Zoom to the selected range'],
    ['Esc', 'Clear the selected range'],
    ['Ctrl+O', 'Open'],
    ['Ctrl+S', 'Download'],
    ['Alt+←', 'Undo, with the browser’s Back'],
  ],
  'In a tree': [
    ['↑ ↓', 'Select'],
    ['← →', 'Close, open'],
    ['*', 'Open everything below'],
  ],
  'In a chart': [
    ['← ↑ → ↓', 'Select; with Shift, pan'],
    ['+ - 0', 'Zoom in, out, to everything'],
    ['Enter', 'Zoom to the selected box'],
    ['Ctrl+wheel', 'Zoom at the pointer'],
  ],
  'On a frame': [
    ...ACTIONS.flatMap(({ key, label }): [string, string][] => (key ? [[key, label]] : [])),
    ['b', 'Show callers and callees'],
    ['Shift+F10', 'Menu'],
  ],
};

export function showHelp(popups: Popups): void {
  const groups = Object.entries(GROUPS).map(([title, keys]) => {
    const rows = keys.flatMap(([names, effect]) => [
      h('dt', {}, ...names.split(' ').map((name) => (name === '…' ? name : h('kbd', {}, name)))),
      h('dd', {}, effect),
    ]);
    return h('section', {}, h('h3', {}, title), h('dl', { class: 'facts' }, ...rows));
  });
  popups.dialog('Keys', h('div', { class: 'keys' }, ...groups)).classList.add('wide');
}
