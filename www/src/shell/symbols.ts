// Which binaries lack symbols, and why.

import type { ModuleStatus } from 'tracefold';
import type { Side } from '../model/side.ts';
import { baseName, clip, fixed } from '../model/text.ts';
import { button, h } from '../widgets/dom.ts';
import type { Popups } from '../widgets/popups.ts';

function modulesOf(sides: Side[]): ModuleStatus[] {
  return sides.flatMap(({ info }) => info.modules).sort((a, b) => b.unresolved - a.unresolved);
}

/** A sentence, or '' if no binary is worth asking for. */
export function lackingSymbols(sides: Side[]): string {
  const lacking = modulesOf(sides).filter(({ state, unresolved }) => state !== 'resolved' && unresolved > 0);
  const refused = lacking.find(({ state }) => state === 'mismatched');
  if (refused) return `${baseName(refused.file)} is another build than the ${refused.module.name} that was recorded.`;
  const names = [...new Set(lacking.map(({ module }) => clip(module.name, 60)))];
  if (names.length === 0) return '';
  const listed = names.length > 3 ? [...names.slice(0, 2), `${names.length - 2} more`] : names;
  return `Symbols are missing for ${new Intl.ListFormat('en').format(listed)}.`;
}

function outcome({ state, file, message, wantedId, foundId }: ModuleStatus): string {
  if (state === 'mismatched') return message || `${baseName(file)} has the id ${foundId}, not ${wantedId}`;
  return message || (state === 'missing' ? 'Missing' : file ? `From ${baseName(file)}` : 'Named in the profile');
}

export function showSymbols(popups: Popups, sides: Side[], choose: (folder: boolean) => void): void {
  const rows = modulesOf(sides)
    .slice(0, 500)
    .map((status) => {
      const { name, path, codeId, breakpadId } = status.module;
      return h(
        'tr',
        {},
        h('th', { scope: 'row' }, clip(name), h('small', {}, clip(path)), h('small', {}, clip(codeId || breakpadId))),
        h('td', { class: 'number' }, `${fixed(status.addresses - status.unresolved)} of ${fixed(status.addresses)}`),
        h('td', { class: status.state === 'mismatched' && 'more' }, clip(outcome(status))),
      );
    });
  const pick = (folder: boolean) => (): void => (dialog.close(), choose(folder));
  const dialog = popups.dialog(
    'Symbols',
    h(
      'p',
      { class: 'quiet' },
      'Add the binaries that were recorded (ELF or Mach-O), their debug files, or Breakpad .sym, .syms.json or perf map files. They are read in this browser.',
    ),
    rows.length === 0
      ? h('p', {}, 'This profile has no addresses in binaries.')
      : h(
          'div',
          { class: 'scrolls', tabindex: 0 },
          h(
            'table',
            {},
            h('tr', {}, h('th', {}, 'Binary'), h('th', { class: 'number' }, 'Addresses named'), h('th', {}, 'Symbols')),
            ...rows,
          ),
        ),
    h('footer', {}, button('Choose a folder…', pick(true)), button('Choose files…', pick(false), { class: 'primary', autofocus: true })),
  );
  dialog.classList.add('wide');
}
