// Makes a C++ program with a great deal of DWARF, and a profile of addresses
// that are spread over all of its compilation units.
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';

// Compiling 100 MB of debug information takes many minutes. So one unit is
// compiled, and its copies get names of their own by a patch of equal length.
const unitName = (index) => `unit${String(index).padStart(5, '0')}`;
const TYPES_PER_UNIT = 6;
const BUILD_ID = '00112233445566778899aabbccddeeff01234567';
const BREAKPAD_ID = '33221100554477668899AABBCCDDEEFF0';
const LOAD_ADDRESS = 0x10000000;

function unitSource() {
  const types = Array.from(
    { length: TYPES_PER_UNIT },
    (_, i) => `
struct Item${i} {
  std::string name;
  double weights[${i + 1}];
  bool operator<(const Item${i} &other) const { return weights[${i}] < other.weights[${i}]; }
};
double rank${i}(int count) { return rank<Item${i}>(count); }`,
  );
  return `#include <algorithm>
#include <map>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>
namespace ${unitName(0)} {
template <class Item> double rank(int count) {
  std::vector<Item> items;
  for (int i = 0; i < count; i++) items.push_back({std::to_string(i * 7919 % count), {i * 0.5}});
  std::sort(items.begin(), items.end());
  std::map<std::string, Item> byName;
  std::unordered_map<int, std::shared_ptr<Item>> byLength;
  for (const Item &item : items) {
    byName[item.name] = item;
    byLength[item.name.size()] = std::make_shared<Item>(item);
  }
  double sum = byLength.size();
  for (const auto &entry : byName) sum += entry.second.weights[0];
  return sum;
}${types.join('')}
}
`;
}

function link(work, binary, bytes, compiler) {
  const run = (...args) => execFileSync(compiler, args, { cwd: work, stdio: ['ignore', 'ignore', 'inherit'] });
  writeFileSync(join(work, `${unitName(0)}.cpp`), unitSource());
  writeFileSync(join(work, 'main.cpp'), 'int main() {}\n');
  run('-O2', '-g', '-fPIE', '-c', `${unitName(0)}.cpp`, '-o', 'template.o');
  const template = readFileSync(join(work, 'template.o'), 'latin1');
  const linkCopies = (count) => {
    const objects = Array.from({ length: count }, (_, i) => {
      writeFileSync(join(work, `${i}.o`), template.replaceAll(unitName(0), unitName(i)), 'latin1');
      return `${i}.o`;
    });
    run('-fPIE', '-pie', `-Wl,--build-id=0x${BUILD_ID}`, 'main.cpp', ...objects, '-o', binary);
    return statSync(binary).size;
  };
  const bytesPerCopy = linkCopies(2) - linkCopies(1);
  linkCopies(Math.ceil((1.05 * bytes) / bytesPerCopy));
}

/** Returns addresses at even steps through the bytes of all functions. */
function spreadAddresses(binary, count) {
  const listing = execFileSync('nm', ['--defined-only', '-n', '-S', binary], { encoding: 'latin1', maxBuffer: 1 << 30 });
  const functions = new Map(
    Array.from(listing.matchAll(/^(\w+) (\w+) [tTW] /gm), ([, start, size]) => [parseInt(start, 16), parseInt(size, 16)]),
  );
  const step = [...functions.values()].reduce((sum, size) => sum + size) / count;
  const addresses = [];
  let passed = 0;
  for (const [start, size] of functions) {
    while (addresses.length < count && addresses.length * step < passed + size) {
      addresses.push(start + Math.floor(addresses.length * step) - passed);
    }
    passed += size;
  }
  return addresses;
}

function geckoProfile(binary, addresses) {
  const table = (columns, data) => ({ schema: Object.fromEntries(columns.map((name, i) => [name, i])), data });
  const frameColumns = ['location', 'relevantForJS', 'innerWindowID', 'implementation', 'line', 'column', 'category', 'subcategory'];
  return {
    meta: {
      version: 34,
      interval: 1,
      startTime: 0,
      shutdownTime: null,
      processType: 0,
      product: 'program',
      stackwalk: 1,
      categories: [{ name: 'Other', color: 'grey', subcategories: ['Other'] }],
      markerSchema: [],
    },
    libs: [
      {
        start: LOAD_ADDRESS,
        end: 2 * LOAD_ADDRESS,
        offset: 0,
        arch: '',
        breakpadId: BREAKPAD_ID,
        codeId: BUILD_ID,
        name: 'program',
        path: binary,
        debugName: 'program',
        debugPath: binary,
      },
    ],
    pages: [],
    pausedRanges: [],
    processes: [],
    threads: [
      {
        name: 'GeckoMain',
        processType: 'default',
        pid: 1,
        tid: 1,
        registerTime: 0,
        unregisterTime: null,
        samples: table(
          ['stack', 'time', 'eventDelay'],
          addresses.map((_, i) => [i, i, 0]),
        ),
        markers: table(['name', 'startTime', 'endTime', 'phase', 'category', 'data'], []),
        stackTable: table(
          ['prefix', 'frame'],
          addresses.map((_, i) => [null, i]),
        ),
        frameTable: table(
          frameColumns,
          addresses.map((_, i) => [i, false, 0, null, null, null, 0, 0]),
        ),
        stringTable: addresses.map((address) => `0x${(LOAD_ADDRESS + address).toString(16)}`),
      },
    ],
  };
}

/**
 * Writes the workload into `folder` and returns the paths of its three files: an
 * ELF `binary` of at least `bytes`, a Gecko `profile` with one sample for each
 * address, and the `addresses` as llvm-symbolizer reads them. It needs Linux,
 * nm and a C++ compiler. Clang is the harder case, since it writes neither an
 * index of addresses nor the links that let a reader step over a type.
 */
export function makeDebugInfo(folder, { bytes = 100 << 20, count = 10_000, compiler = 'clang++' } = {}) {
  mkdirSync(folder, { recursive: true });
  const paths = {
    binary: resolve(folder, 'program'),
    profile: resolve(folder, 'profile.json'),
    addresses: resolve(folder, 'addresses.txt'),
  };
  const work = mkdtempSync(resolve(folder, 'objects-'));
  try {
    link(work, paths.binary, bytes, compiler);
  } finally {
    rmSync(work, { recursive: true });
  }
  const addresses = spreadAddresses(paths.binary, count);
  writeFileSync(paths.addresses, addresses.map((address) => `0x${address.toString(16)}\n`).join(''));
  writeFileSync(paths.profile, JSON.stringify(geckoProfile(paths.binary, addresses)));
  return paths;
}
