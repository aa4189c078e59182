// Small profiles whose figures can be counted by eye.

const LIB = {
  name: 'libcalc.so',
  path: '/lib/libcalc.so',
  debugName: 'libcalc.so',
  debugPath: '/lib/libcalc.so',
  breakpadId: '33221100554477668899AABBCCDDEEFF0',
  arch: 'x86_64',
};

/** Breakpad symbols for the frames 0x1110 and 0x1210. */
export const SYMBOLS = `MODULE Linux x86_64 ${LIB.breakpadId} ${LIB.name}\nFUNC 100 100 0 checksum\nFUNC 200 100 0 inflate\n`;

/** `stacks` has one sample for each ms, root first. `markers` are [name, start, end, text]. */
function thread({ name, stacks, markers = [] }, index) {
  const [strings, frames, nodes] = [[], [], []];
  const intern = (list, row) => {
    const found = list.findIndex((known) => String(known) === String(row));
    return found < 0 ? list.push(row) - 1 : found;
  };
  const frameOf = (location) => intern(frames, [intern(strings, location), false, 0, null, null, null, location === 'wait' ? 1 : 0, 0]);
  const stackOf = (path) => path.split(';').reduce((prefix, location) => intern(nodes, [prefix, frameOf(location)]), null);
  return {
    name,
    processType: 'default',
    pid: 10,
    tid: 10 + index,
    registerTime: 0,
    unregisterTime: null,
    samples: { schema: { stack: 0, time: 1, eventDelay: 2 }, data: stacks.map((path, time) => [stackOf(path), time, 0]) },
    markers: {
      schema: { name: 0, startTime: 1, endTime: 2, phase: 3, category: 4, data: 5 },
      data: markers.map(([title, start, end, text]) => [intern(strings, title), start, end, 1, 0, { type: 'Note', text }]),
    },
    stackTable: { schema: { prefix: 0, frame: 1 }, data: nodes },
    frameTable: {
      schema: { location: 0, relevantForJS: 1, innerWindowID: 2, implementation: 3, line: 4, column: 5, category: 6, subcategory: 7 },
      data: frames,
    },
    stringTable: strings,
  };
}

export function gecko(...threads) {
  const category = (name, color) => ({ name, color, subcategories: ['Other'] });
  const note = {
    name: 'Note',
    tableLabel: '{marker.data.text}',
    display: ['marker-chart', 'marker-table'],
    data: [{ key: 'text', label: 'Text', format: 'string' }],
  };
  return JSON.stringify({
    meta: {
      version: 34,
      interval: 1,
      startTime: 0,
      processType: 0,
      product: 'Test',
      categories: [category('Other', 'grey'), category('Idle', 'transparent')],
      markerSchema: [note],
    },
    libs: [{ ...LIB, start: 0x1000, end: 0x2000, offset: 0 }],
    threads: threads.map(thread),
    pausedRanges: [],
    processes: [],
  });
}

export const times = (count, stack) => Array(count).fill(stack);

export const BEFORE = gecko(
  { name: 'Helper', stacks: [...times(2, 'run;flush'), ...times(8, 'run;wait')] },
  {
    name: 'Main',
    stacks: [...times(6, 'main;parse;0x1110'), ...times(3, 'main;render'), 'main;wait'],
    markers: [
      ['Load', 0, 6, 'page one'],
      ['Paint', 6, 9, 'first'],
    ],
  },
);

export const AFTER = gecko(
  { name: 'Helper', stacks: [...times(2, 'run;flush'), ...times(8, 'run;wait')] },
  { name: 'Main', stacks: [...times(2, 'main;parse;0x1110'), ...times(12, 'main;render'), 'main;wait'] },
);
