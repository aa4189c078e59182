// Asks which of several profiles to open.

import type { Entry } from 'tracefold';
import { clip, fixed } from '../model/text.ts';
import { button, h, span } from '../widgets/dom.ts';
import type { Popups } from '../widgets/popups.ts';
import { Table } from '../widgets/table.ts';

/** Resolves to one member, '' for all as one, two members to compare, or none. */
export function pickMembers(popups: Popups, entries: Entry[], mayCompare: boolean, signal?: AbortSignal): Promise<string[]> {
  let chosen: string[] = [];
  const ticked = new Set<string>(entries.length === 2 ? entries.map(({ name }) => name) : []);
  const finish = (...members: string[]): void => {
    chosen = members;
    dialog.close();
  };
  const compare = button('', () => finish(...ticked), { hidden: !mayCompare });
  const showTicks = (): void =>
    void Object.assign(compare, {
      disabled: ticked.size !== 2,
      textContent: ticked.size === 2 ? 'Compare these two' : 'Tick two to compare',
    });
  const tick = ({ name }: Entry): void => {
    if (!ticked.delete(name)) ticked.add(name);
    showTicks();
    table.reload();
  };
  const box = ({ name }: Entry): HTMLElement =>
    h('input', { type: 'checkbox', tabindex: -1, checked: ticked.has(name), 'aria-label': 'Compare' });
  const columns = [
    ...(mayCompare ? [{ title: '', width: '32px', class: 'tick', cell: box }] : []),
    { title: 'Profile', width: 'minmax(0, 1fr)', cell: ({ name }: Entry) => clip(name) },
    { title: 'Format', width: '150px', cell: ({ format }: Entry) => span(format ? 'quiet' : 'more', format || 'unreadable') },
  ];
  const table: Table<Entry> = new Table<Entry>({
    label: 'Profiles. Enter opens one, and Space ticks one.',
    rowHeight: 28,
    empty: '',
    load: (first, count) =>
      Promise.resolve({
        count: entries.length,
        first,
        rows: entries.slice(first, first + count),
        columns,
        reveal: table.selected || first > 0 ? undefined : 0,
      }),
    key: ({ name }) => name,
    onError: reportError,
    onPress: (entry, { target }) => (target as Element).closest('.tick') !== null && (tick(entry), true),
    onKey: (entry, { key }) => key === ' ' && mayCompare && (tick(entry), true),
    onActivate: ({ name }) => finish(name),
  });
  table.element.style.height = `${Math.min(entries.length, 10.5) * 28 + 29}px`;
  const open = button('Open', () => table.selected && finish(table.selected.name), { class: 'primary' });
  const dialog = popups.dialog(
    `Choose among ${fixed(entries.length)} profiles`,
    table.element,
    h(
      'footer',
      {},
      compare,
      button('Open all as one', () => finish('')),
      open,
    ),
  );
  dialog.classList.add('wide');
  showTicks();
  table.reload();
  table.element.focus();
  signal?.addEventListener('abort', () => dialog.close());
  return new Promise((resolve) => dialog.addEventListener('close', () => resolve(chosen)));
}
