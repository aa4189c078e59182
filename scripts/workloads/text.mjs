// Writes a large profile in one of the text formats, the same on every run.
//
//   node scripts/workloads/text.mjs perf|folded|speedscope|speedscope-evented|dhat OUT [MEGABYTES]
//
// The program behind it has 20,000 functions with C++ names in a few libraries.
// Its stacks are random walks through a fixed call graph in which some callees
// are much likelier than others, so there are hot paths and a long tail.
import { closeSync, openSync, writeSync } from 'node:fs';

const FUNCTIONS = 20_000;
const LIBRARIES = [
  '/usr/bin/server',
  '/usr/lib/libengine.so',
  '/usr/lib/x86_64-linux-gnu/libstdc++.so.6',
  '/usr/lib/x86_64-linux-gnu/libc.so.6',
];
const WORDS =
  'parse build layout paint flush read write lookup insert visit resolve encode buffer node tree cache table stream frame value'.split(' ');

let seed = 1;
const random = () => (seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) / 2 ** 32;
const below = (n) => Math.floor(random() * n);
const word = () => WORDS[below(WORDS.length)];

const functions = Array.from({ length: FUNCTIONS }, (_, i) => ({
  name: `${word()}::${word()}_${word()}${i}${i % 5 ? '' : `<std::vector<${word()}, std::allocator<${word()}> > >`}`,
  file: `${word()}_${word()}.cc`,
  library: LIBRARIES[below(LIBRARIES.length)],
  address: 0x1000 + i * 0x200,
  callees: Array.from({ length: 4 }, () => below(FUNCTIONS)),
}));

/** A stack, root first: each frame is a function and the call site it is at. */
function walk() {
  const stack = [];
  for (let fn = 0, depth = 12 + below(36); stack.length < depth;) {
    const site = random() < 0.96 ? 0 : 1 + below(3);
    stack.push({ fn, site });
    fn = functions[fn].callees[site];
  }
  stack.at(-1).site = below(8);
  return stack;
}

const hex = (n) => n.toString(16);
const offsetOf = (site) => 0x15 + site * 0x24;
const speedscopeStart = (type) =>
  `{"$schema":"https://www.speedscope.app/file-format-schema.json","shared":{"frames":${JSON.stringify(
    functions.map(({ name, file }, line) => ({ name, file, line })),
  )}},"profiles":[{"type":"${type}","name":"server","unit":"milliseconds","startValue":0,`;

// Each format yields its text for as long as more() allows.
const formats = {
  *perf(more) {
    for (let micros = 1_900_000_000; more(); micros += 120 + below(10)) {
      const thread = below(8);
      yield `worker ${thread} 4100/${4100 + thread} [00${thread}] ${(micros / 1e6).toFixed(6)}:    1001001 cpu-clock: \n`;
      for (const { fn, site } of walk().reverse()) {
        const { name, library, address } = functions[fn];
        yield `\t${hex(address + offsetOf(site)).padStart(16)} ${name}+0x${hex(offsetOf(site))} (${library})\n`;
      }
      yield '\n';
    }
  },
  // Unsorted and with repeats, as profilers write that do not aggregate.
  *folded(more) {
    while (more())
      yield `${walk()
        .map(({ fn }) => functions[fn].name)
        .join(';')} ${1 + below(20)}\n`;
  },
  *speedscope(more) {
    yield `${speedscopeStart('sampled')}"samples":[`;
    let count = 0;
    while (more()) yield `${count++ ? ',' : ''}[${walk().map(({ fn }) => fn)}]`;
    yield `],"weights":[${Array(count).fill(1.25)}],"endValue":${count * 1.25}}]}\n`;
  },
  *'speedscope-evented'(more) {
    yield `${speedscopeStart('evented')}"events":[{"type":"O","frame":0,"at":0}`;
    const open = [0];
    let at = 0;
    for (let last = false; !last; at += (1 + below(500)) / 1000) {
      last = !more();
      const next = last ? [] : walk().map(({ fn }) => fn);
      let same = 0;
      while (same < next.length && open[same] === next[same]) same++;
      while (open.length > same) yield `,{"type":"C","frame":${open.pop()},"at":${at.toFixed(3)}}`;
      for (const fn of next.slice(same)) {
        open.push(fn);
        yield `,{"type":"O","frame":${fn},"at":${at.toFixed(3)}}`;
      }
    }
    yield `],"endValue":${at}}]}\n`;
  },
  *dhat(more) {
    yield '{"dhatFileVersion":2\n,"mode":"heap","verb":"Allocated"\n,"bklt":true,"bkacc":true\n,"tu":"instrs","Mtu":"Minstr","tuth":500\n';
    yield ',"cmd":"server"\n,"pid":4100\n,"te":9000000\n,"tg":5000000\n,"pps":\n';
    for (let separator = ' ['; more(); separator = ' ,') {
      const [blocks, size] = [1 + below(900), 8 << below(10)];
      const frames = walk()
        .reverse()
        .map(({ fn }) => fn + 1);
      yield `${separator}{"tb":${blocks * size},"tbk":${blocks},"tl":${below(1e9)}\n  ,"mb":${size},"mbk":1\n  ,"gb":${size},"gbk":1\n`;
      yield `  ,"eb":0,"ebk":0\n  ,"rb":${below(1e6)},"wb":${below(1e6)}\n  ,"fs":[${frames}]\n  }\n`;
    }
    yield ' ]\n,"ftbl":\n ["[root]"\n';
    for (const { name, file, address } of functions) yield ` ,"0x${hex(address).toUpperCase()}: ${name} (${file}:${1 + below(900)})"\n`;
    yield ' ]\n}\n';
  },
};

const [format, path, megabytes = '100'] = process.argv.slice(2);
if (!Object.hasOwn(formats, format) || !path || !(Number(megabytes) > 0)) {
  console.error(`usage: text.mjs ${Object.keys(formats).join('|')} OUT [MEGABYTES]`);
  process.exit(2);
}
const out = openSync(path, 'w');
let size = 0;
let pending = '';
for (const text of formats[format](() => size < Number(megabytes) * 1e6)) {
  size += text.length;
  pending += text;
  if (pending.length > 1 << 20) {
    writeSync(out, pending);
    pending = '';
  }
}
writeSync(out, pending);
closeSync(out);
