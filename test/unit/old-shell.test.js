import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT } from '../paths.js';

// The tests have none of CentOS 7's Bash, systemd and tools, so this looks for what those lack.
// To run the script under a Bash 4.2 of your own, see docs/contributing.md.

/** Each with an example, which shows that the pattern still finds it. */
const TOO_NEW = [
  ['Bash 4.3', /\b(local|declare) -\w*n|\bwait -n|\[\[ -v \w+\[/, 'local -n list=$1'],
  ['Bash 4.3, which changed quotes in a replacement', /\$\{\w+\/[^}]*\\'/, "${1//x/\\'}"],
  ['Bash 4.4', /\{\w+@[A-Za-z]\}|\b(mapfile|readarray) -\w*d|inherit_errexit/, '${path@Q}'],
  ['Bash 5', /EPOCH(SECONDS|REALTIME)|SRANDOM/, '$EPOCHSECONDS'],
  ['systemd 220 or later', /systemctl .*--(value|now|wait)\b/, 'systemctl show --value'],
  ['systemd 228', /journalctl --sync(?!.*\|\|)/, 'journalctl --sync'],
  ['systemd 230', /StartLimitIntervalSec=/, 'StartLimitIntervalSec=0'],
  ['coreutils 8.24', /\bsync (-f|--file-system|--data)\b(?!.*\|\| sync)/, 'sync -f .'],
  ['coreutils 8.25 or later', /\benv (-C|-S|--chdir)|sha256sum (-z|--zero)/, 'env -C /'],
  ['tar 1.28', /--sort=|--verbatim-files-from|--one-top-level/, 'tar --sort=name'],
  ['OpenSSH 6.8 or later', /UpdateHostKeys|accept-new|ProxyJump/, '-o UpdateHostKeys=no'],
];

/** Under `set -u`, Bash before 4.4 fails on the elements of an empty array. */
const UNGUARDED_ARRAY = /(?<!\+")\$\{(\w+)\[[@*]\]\}/g;
const NEVER_EMPTY = ['command', 'host_keys'];

const BOOTSTRAP = readdirSync(join(ROOT, 'bootstrap'), { recursive: true })
  .filter((name) => /\.(sh|service)$/.test(name))
  .map((name) => `bootstrap/${name}`);
const UNDER_SET_U = [...BOOTSTRAP, 'src/sync/target-scripts.ts', 'src/sync/host-folder.ts'];
const OTHERS = ['src/clients/ssh/remote-scripts.ts', 'src/cli/bootstrap/stage.ts', 'docs/emr.md'];

const linesOf = (file) =>
  readFileSync(join(ROOT, file), 'utf8')
    .split('\n')
    .filter((line) => !/^\s*#/.test(line));

test.each(TOO_NEW)('nothing that runs on a node needs %s', (_, pattern, example) => {
  expect(example).toMatch(pattern);
  const lines = [...UNDER_SET_U, ...OTHERS].flatMap(linesOf);
  expect(lines.filter((line) => pattern.test(line))).toEqual([]);
});

test('no array that may be empty is expanded under set -u', () => {
  const text = UNDER_SET_U.flatMap(linesOf).join('\n');
  const arrays = new Set([...text.matchAll(UNGUARDED_ARRAY)].map(([, name]) => name));
  expect([...arrays].sort()).toEqual(NEVER_EMPTY);
});
