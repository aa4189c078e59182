// Starts the browsers on the PATH, with their background networking off.

import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import puppeteer from 'puppeteer-core';

const PROGRAMS = { chromium: ['chromium', 'chromium-browser', 'google-chrome'], firefox: ['firefox-esr', 'firefox'] };

export const BROWSERS = Object.keys(PROGRAMS);

/** CHROMIUM and FIREFOX in the environment name other programs. */
export function findBrowser(name) {
  const onPath = PROGRAMS[name].flatMap((program) => process.env.PATH.split(delimiter).map((folder) => join(folder, program)));
  return process.env[name.toUpperCase()] ?? onPath.find((path) => existsSync(path));
}

export function launch(name, options = {}) {
  const executablePath = findBrowser(name);
  if (!executablePath) throw new Error(`${name} is not on the PATH; \`make tools\` installs it`);
  const common = { executablePath, headless: true, timeout: 120_000, protocolTimeout: 900_000, ...options };
  if (name === 'chromium') {
    const quiet = [
      '--disable-background-networking',
      '--disable-component-update',
      '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost',
    ];
    return puppeteer.launch({ ...common, args: ['--no-sandbox', ...quiet, ...(options.args ?? [])] });
  }
  const extraPrefsFirefox = {
    'network.dns.disabled': true,
    'network.captive-portal-service.enabled': false,
    'network.connectivity-service.enabled': false,
    'dom.push.connection.enabled': false,
    'extensions.update.enabled': false,
    'browser.region.update.enabled': false,
    ...options.extraPrefsFirefox,
  };
  return puppeteer.launch({ ...common, browser: 'firefox', extraPrefsFirefox });
}
