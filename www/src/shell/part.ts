// Asks which part to load of a profile that is too large for memory.

import type { Source } from '../model/state.ts';
import { h } from '../widgets/dom.ts';
import type { Popups } from '../widgets/popups.ts';

/** Resolves to nothing if the user gives up. */
export function askPart(popups: Popups, signal: AbortSignal): Promise<Source['part']> {
  let part: Source['part'];
  const threads = h('input', { type: 'text', placeholder: 'GeckoMain, 4711' });
  const from = h('input', { type: 'number', step: 'any', min: 0 });
  const to = h('input', { type: 'number', step: 'any', min: 0 });
  const onsubmit = (event: SubmitEvent): void => {
    event.preventDefault();
    part = {
      threads: threads.value.split(',').flatMap((name) => name.trim() || []),
      range: from.value || to.value ? [from.valueAsNumber || 0, to.value ? to.valueAsNumber : Infinity] : undefined,
    };
    dialog.close();
  };
  const form = h(
    'form',
    { onsubmit },
    h('p', {}, 'The whole profile needs more memory than this tab can have. Load some threads, or for trace events a time range.'),
    h('label', { class: 'field' }, 'Thread names or ids', threads),
    h('label', { class: 'field' }, 'Start (ms)', from),
    h('label', { class: 'field' }, 'End (ms)', to),
    h('footer', {}, h('button', { class: 'primary' }, 'Load')),
  );
  const dialog = popups.dialog('Load a part', form);
  threads.focus();
  signal.addEventListener('abort', () => dialog.close());
  return new Promise((resolve) => dialog.addEventListener('close', () => resolve(part)));
}
