// Records the bundled examples anew. Needs cc, uftrace, tar and firefox-esr.
//
//   node www/examples/source/record.mjs [uftrace] [firefox]

import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';

const here = import.meta.dirname;
const work = mkdtempSync(join(tmpdir(), 'example-'));
const run = (command, ...args) => execFileSync(command, args, { cwd: work, maxBuffer: 1 << 28 });
const anonymous = (text) => text.replaceAll(work, '/example');
const save = (name, data) => writeFileSync(join(here, '..', name), gzipSync(data, { level: 9 }));

function uftrace() {
  run('cc', '-pg', '-pthread', '-o', 'wordcount', join(here, 'wordcount.c'));
  run('uftrace', 'record', '--no-libcall', '--no-event', './wordcount');
  for (const name of readdirSync(join(work, 'uftrace.data'))) {
    const path = join(work, 'uftrace.data', name);
    if (/\.(sym|dbg)$/.test(name) && !name.startsWith('wordcount')) rmSync(path);
    else if (!name.endsWith('.dat')) {
      writeFileSync(path, anonymous(readFileSync(path, 'latin1')).replace(/^(osinfo:(hostname|kernel)=).*/gm, '$1example'), 'latin1');
    }
  }
  save('uftrace.json.gz', run('uftrace', 'dump', '--chrome'));
  save('uftrace.tar.gz', run('tar', '--owner=0', '--group=0', '--numeric-owner', '--sort=name', '-c', 'uftrace.data'));
}

/** Connects to Firefox's Marionette, the one remote protocol that can start and stop the profiler. */
async function marionette() {
  const portFile = join(work, 'MarionetteActivePort');
  while (!existsSync(portFile)) await sleep(200);
  const socket = connect(Number(readFileSync(portFile, 'utf8')), '127.0.0.1');
  let pending = '';
  socket.setEncoding('latin1').on('data', (text) => {
    pending += text;
    const body = pending.slice(pending.indexOf(':') + 1);
    if (body.length !== parseInt(pending)) return;
    pending = '';
    socket.emit('packet', JSON.parse(body));
  });
  await once(socket, 'packet');
  return async (command, parameters = {}) => {
    const text = JSON.stringify([0, 1, command, parameters]);
    socket.write(`${text.length}:${text}`);
    const [[, , error]] = await once(socket, 'packet');
    if (error) throw new Error(`${command}: ${error.message}`);
  };
}

/** Even without stack walking, a sample ends in an address, for which a visitor has no symbols. */
function dropAddresses({ stringTable, frameTable, stackTable, samples, markers }) {
  const [frames, stacks] = [[], []];
  const frameOf = frameTable.data.map((row) =>
    stringTable[row[frameTable.schema.location]].startsWith('0x') ? null : frames.push(row) - 1,
  );
  const stackOf = [];
  for (const [prefix, frame] of stackTable.data) {
    const parent = stackOf[prefix] ?? null;
    stackOf.push(frameOf[frame] === null ? parent : stacks.push([parent, frameOf[frame]]) - 1);
  }
  [frameTable.data, stackTable.data] = [frames, stacks];
  for (const table of [samples, ...markers.data.flatMap((row) => row[markers.schema.data]?.stack?.samples ?? [])]) {
    for (const row of table.data) row[table.schema.stack] = stackOf[row[table.schema.stack]] ?? null;
  }
}

async function firefox() {
  const server = createServer(({ url }, response) => {
    if (url === '/done') server.emit('done');
    response.setHeader('Content-Type', url.endsWith('.js') ? 'text/javascript' : 'text/html');
    response.end(/^\/orders\.(html|js)$/.test(url) ? readFileSync(join(here, url)) : '');
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  // Every request but those for the page ends at this server, as the proxy.
  const preferences = {
    'network.proxy.type': 1,
    'network.proxy.http': '127.0.0.1',
    'network.proxy.http_port': port,
    'network.proxy.ssl': '127.0.0.1',
    'network.proxy.ssl_port': port,
    'network.proxy.failover_direct': false,
    'network.proxy.allow_bypass': false,
    'network.captive-portal-service.enabled': false,
    'network.connectivity-service.enabled': false,
    'network.trr.mode': 5,
    'marionette.port': 0,
  };
  writeFileSync(
    join(work, 'user.js'),
    Object.entries(preferences)
      .map((pair) => `user_pref(${JSON.stringify(pair).slice(1, -1)});\n`)
      .join(''),
  );
  const options = ['--headless', '--no-remote', '--marionette', '--remote-allow-system-access', '--profile', work];
  const browser = spawn('firefox-esr', options, { stdio: 'ignore' });
  const raw = join(work, 'raw.json');
  try {
    const send = await marionette();
    const privileged = async (script) => {
      await send('Marionette:SetContext', { value: 'chrome' });
      await send('WebDriver:ExecuteScript', { script, args: [] });
      await send('Marionette:SetContext', { value: 'content' });
    };
    await send('WebDriver:NewSession');
    await send('WebDriver:Navigate', { url: `http://127.0.0.1:${port}/blank` });
    await sleep(8000);
    // Without stack walking, frames are labels and JavaScript, which need no symbols.
    await privileged(`return Services.profiler.StartProfiler(1e7, 1, ['js', 'cpu'], ['GeckoMain', 'DOM Worker', 'Compositor'])`);
    await Promise.all([once(server, 'done'), send('WebDriver:Navigate', { url: `http://127.0.0.1:${port}/orders.html` })]);
    await privileged(`return Services.profiler.dumpProfileToFileAsync(${JSON.stringify(raw)})`);
  } finally {
    browser.kill();
    await once(browser, 'exit');
    server.close();
  }
  // The site has little room, so only the page's process and the parent's samples stay.
  const profile = JSON.parse(anonymous(readFileSync(raw, 'utf8')));
  profile.processes = profile.processes.filter(({ pages }) => pages.some(({ url }) => url.endsWith('orders.html')));
  profile.threads = profile.threads.filter(({ name }) => name !== 'DOM Worker');
  for (const { markers } of profile.threads) markers.data = [];
  for (const each of [profile, ...profile.processes]) {
    each.threads.forEach(dropAddresses);
    each.libs = [];
  }
  save('firefox.json.gz', JSON.stringify(profile));
}

try {
  const wanted = process.argv.slice(2);
  for (const record of [uftrace, firefox]) if (wanted.length === 0 || wanted.includes(record.name)) await record();
} finally {
  rmSync(work, { recursive: true, force: true });
}
