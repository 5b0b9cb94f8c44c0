import { expect, test } from 'vitest';
import { project } from '../../support.js';
import { client, firstPassword, logIn, PASSWORD, refusal, sharedApi } from './support.js';

const work = sharedApi(
  { plain: {} },
  { args: ['--path-prefix', 'etl/howdah/', '--trust-proxy', 'loopback'] },
);

const attempt = (username, password, headers) =>
  client(work.url).send('POST /session', { username, password }, headers);

test('by default: one admin from the first start, no trusted proxy, and no API until asked', async () => {
  const report = `process.on('exit', () => console.log('fastify loaded:', Object.keys(
    process.getBuiltinModule('module')._cache).some((path) => path.includes('/fastify/'))))`;
  const own = project(
    {},
    { NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(report)}` },
  );
  const first = await own.serve();
  const password = await firstPassword(first);
  expect((await fetch(`${first.url}/healthz`)).status).toBe(200);
  expect((await first.stop()).all).not.toContain('fastify loaded: true');
  const second = await own.serve();
  expect(second.url).toMatch(/^http:\/\/127\.0\.0\.1:\d+$/);
  const admin = await logIn(second.url, ' Admin', password);
  await admin.send('PUT /pools/p', { slots: 1 }, { 'x-forwarded-for': '192.0.2.1' });
  expect((await admin.get('/audit')).items[0]).toMatchObject({ address: '127.0.0.1' });
  const { all } = await second.stop();
  expect(all).not.toContain('password');
  expect(all).toContain('fastify loaded: true');
});

test('the cookie is for this site and prefix alone, and is Secure behind TLS', async () => {
  await work.addUser('ann', 'viewer');
  const cookie = async (headers) =>
    (await attempt('ann', PASSWORD, headers)).headers.get('set-cookie');
  expect(await cookie({})).toMatch(/; Path=\/etl\/howdah; HttpOnly; SameSite=Strict$/);
  expect(await cookie({ 'x-forwarded-proto': 'https' })).toContain('; Secure');
  expect(await attempt('ann', PASSWORD, { 'sec-fetch-site': 'cross-site' })).toMatchObject(
    refusal(403),
  );
});

test('the prefix may be passed on or taken off', async () => {
  const { origin } = new URL(work.url);
  expect(work.url).toBe(`${origin}/etl/howdah`);
  for (const base of [work.url, origin]) {
    expect((await client(base, work.admin.headers).get('/dags')).total).toBe(1);
    expect(await (await fetch(`${base}/healthz`)).json()).toEqual({ healthy: true });
  }
  const document = await (await fetch(`${work.url}/api/openapi.json`)).json();
  expect(document.servers).toEqual([{ url: '/etl/howdah' }]);
});

test.each([
  ['--path-prefix', 'https://example.org/howdah', 'Give only a path'],
  ['--trust-proxy', '10.0.0.0/99', 'Give loopback, addresses or networks'],
])('a wrong %s is refused at the start', async (flag, value, message) => {
  const { exitCode, stderr } = await work.howdah(['serve', '--port', '0', flag, value]);
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining(message)]);
});

test('any address of the UI gives the page, under a strict policy with a fresh nonce', async () => {
  const nonces = new Set();
  let page;
  for (const path of ['', '/dags/a.b?run=1']) {
    const response = await fetch(work.url + path);
    const policy = response.headers.get('content-security-policy');
    expect(policy).toMatch(/^default-src 'none';.*frame-ancestors 'none'/);
    expect(policy).not.toMatch(/unsafe|\*|http/);
    const [, nonce] = /style-src 'self' 'nonce-(\w+)'/.exec(policy);
    page = await response.text();
    expect(page).toContain('<base href="/etl/howdah/"');
    expect(page).toContain(`nonce="${nonce}"`);
    nonces.add(nonce);
  }
  expect(nonces.size).toBe(2);
  const script = await fetch(new URL(/src="(.*?)"/.exec(page)[1], `${work.url}/`));
  expect(script.headers.get('content-type')).toContain('javascript');
  expect(script.headers.get('cache-control')).toContain('immutable');
  expect((await fetch(`${work.url}/assets/absent.js`)).status).toBe(404);
});

test('five wrong passwords hold that address back, even when they come at once', async () => {
  await work.addUser('bob', 'viewer');
  const from = (address) => ({ 'x-forwarded-for': address });
  const guesses = Array.from({ length: 8 }, (_, n) =>
    attempt('bob', `guess ${n}`, from('192.0.2.7')),
  );
  const statuses = (await Promise.all(guesses)).map(({ status }) => status);
  expect(statuses.sort()).toEqual([401, 401, 401, 401, 401, 429, 429, 429]);
  const held = await attempt('BOB', PASSWORD, from('192.0.2.7'));
  expect(held).toMatchObject(refusal(429, /Too many wrong passwords/));
  expect(Number(held.headers.get('retry-after'))).toBeGreaterThan(200);
  expect((await attempt('bob', PASSWORD, from('192.0.2.8'))).status).toBe(200);

  expect(await attempt('typed-my-password', 'x')).toMatchObject(refusal(401, /name or password/));
  const { items } = await work.admin.get('/audit?q=LOGIN&limit=3');
  expect(items).toMatchObject([
    { actor: '(unknown)', outcome: 'refused' },
    { actor: 'bob', outcome: 'done', address: '192.0.2.8' },
    { actor: 'bob', outcome: 'refused', address: '192.0.2.7' },
  ]);
});

test('a new password ends the other sessions, and logging out ends the event stream', async () => {
  await work.addUser('cy', 'viewer');
  const [here, there] = [await logIn(work.url, 'cy'), await logIn(work.url, 'cy')];
  const change = (current) =>
    here.send('PUT /session/password', { current, password: 'ｆｕｌｌ width 密码 ok' });
  expect(await change('wrong')).toMatchObject(refusal(400, /current password is wrong/));
  expect((await change(PASSWORD)).status).toBe(204);
  expect(await there.send('GET /session')).toMatchObject(refusal(401));
  expect((await attempt('cy', 'full width 密码 ok')).status).toBe(200);

  const stream = await here.follow();
  await here.ok('DELETE /session');
  expect(await stream.ended).toBe('ended');
  expect(await here.send('GET /session')).toMatchObject(refusal(401));
});

test("a token is stored as a hash, has its user's present rights, and ends when told", async () => {
  const dee = await work.addUser('dee', 'operator');
  const { token, id, expiresAt } = await dee.ok('POST /tokens', { name: 'ci', expiresIn: 86_400 });
  const script = client(work.url, { authorization: `Bearer ${token}` });
  const stored = JSON.stringify([
    work.query('select * from credentials'),
    work.query('select * from users'),
  ]);
  for (const secret of [token, PASSWORD, work.admin.headers.cookie.split('=')[1]]) {
    expect(stored).not.toContain(secret);
  }
  expect(await script.ok('POST /tokens', { name: 'child' })).toMatchObject({ expiresAt });
  await expect
    .poll(async () => (await dee.get('/tokens')).items.find((each) => each.id === id).lastUsedAt)
    .not.toBeNull();
  expect(await dee.send('POST /tokens', { name: 'x', username: 'admin' })).toMatchObject(
    refusal(403),
  );
  expect(await dee.send('GET /tokens?username=admin')).toMatchObject(refusal(403));
  const others = await work.admin.ok('POST /tokens', { name: 'mine' });
  expect((await dee.get('/tokens')).items.map(({ username }) => username)).toEqual([
    'dee',
    'dee',
    'dee',
  ]);
  expect(await dee.send(`DELETE /tokens/${others.id}`)).toMatchObject(refusal(404));
  const asCookie = client(work.url, { cookie: `howdah_session=${token}` });
  expect(await asCookie.send('GET /session')).toMatchObject(refusal(401));

  await script.ok('POST /dags/plain/pause');
  await work.admin.ok('PATCH /users/dee', { role: 'viewer' });
  expect(await script.send('POST /dags/plain/pause')).toMatchObject(refusal(403));
  expect((await work.admin.get('/audit?actor=dee&dagId=plain')).items).toMatchObject([
    { action: 'dag.pause', via: 'token', outcome: 'refused' },
    { action: 'dag.pause', via: 'token', outcome: 'done' },
  ]);

  work.change(`update credentials set "expiresAt" = 1 where id = '${id}'`);
  expect(await script.send('GET /session')).toMatchObject(refusal(401));
  await work.admin.ok('DELETE /users/dee');
  expect(await dee.send('GET /session')).toMatchObject(refusal(401));
});

test('the last admin stays, and a wrong user is refused with the reason', async () => {
  const { send } = work.admin;
  expect(await send('DELETE /users/admin')).toMatchObject(refusal(409, /last admin/));
  expect(await send('PATCH /users/admin', { role: null })).toMatchObject(
    refusal(409, /last admin/),
  );
  const add = (more) => send('POST /users', { username: 'eve', role: 'viewer', ...more });
  expect(await add({ username: 'ADMIN' })).toMatchObject(refusal(409, /already a user "admin"/));
  expect(await add({ password: 'short' })).toMatchObject(refusal(400, /12 to 1000/));
  const grant = (dags, role) => send('PATCH /users/admin', { grants: [{ dags, role }] });
  expect(await grant('*_daily', 'viewer')).toMatchObject(refusal(400, /the start of one/));
  expect(await grant('plain', 'admin')).toMatchObject(refusal(400, /grants\.0\.role/));
});

test('howdah users manages users, grants and tokens, and the audit log shows it', async () => {
  const { generatedPassword } = await work.json(
    'users add Flo --role none --grant pl*=viewer'.split(' '),
  );
  const flo = await logIn(work.url, 'flo', generatedPassword);
  const roles = async () => (await flo.get('/dags')).items.map(({ actsAs }) => actsAs.at(-1));
  expect(await roles()).toEqual(['viewer']);
  await work.ok('users grant flo plain editor');
  expect(await roles()).toEqual(['editor']);
  await work.ok('users revoke flo plain');
  await work.ok('users set-role flo operator');
  expect((await work.ok('users list')).stdout).toMatch(/^flo +operator .* viewer on pl\*$/m);

  const { stdout: token } = await work.ok('users tokens add flo cron --expires-in 1d');
  const script = client(work.url, { authorization: `Bearer ${token}` });
  await work.ok('users reset-password flo --password-stdin', { input: `${PASSWORD}\r\n` });
  expect(await flo.send('GET /session')).toMatchObject(refusal(401));
  await logIn(work.url, 'flo');
  expect((await script.get('/session')).user.username).toBe('flo');
  const [{ id }] = await work.json(['users', 'tokens', 'list', 'flo']);
  await work.ok(`users tokens revoke ${id}`);
  expect(await script.send('GET /session')).toMatchObject(refusal(401));
  await work.ok('users delete flo');

  const { items } = await work.admin.get('/audit?q=flo');
  expect(items.filter(({ via }) => via === 'cli').map(({ action }) => action)).toEqual([
    ...['user.delete', 'user.password', 'user.change', 'user.change', 'user.change', 'user.add'],
  ]);
  expect(await work.howdah(['users', 'delete', 'admin'])).toMatchObject({ exitCode: 2 });
});

test.each([
  ['POST /dags/plain/runs', '{"conf": ', 400, /not valid JSON/],
  ['POST /dags/plain/runs', '{"conf": {"id": 12345678901234567890}}', 400, /"id" is too long/],
  [
    'POST /dags/plain/runs',
    `{"conf": {"a": ${'['.repeat(9999)}${']'.repeat(9999)}}}`,
    400,
    /nested/,
  ],
  ['POST /dags/plain/runs', { conf: { a: 'x'.repeat(1024 * 1024) } }, 413, /1024 KB/],
  ['POST /dags/plain/runs', { conf: [] }, 400, /^conf: /],
  ['POST /dags/plain/runs', { dates: '' }, 400, /Unrecognized key: "dates"/],
  ['POST /dags/plain/runs', { date: '1/2/2024' }, 400, /ambiguous/],
  ['POST /dags/plain/runs', { runId: '..' }, 400, /link/],
  ['POST /session', { username: 'a', password: 'x'.repeat(9000) }, 413, /8 KB/],
  ['GET /dags?limit=1001', undefined, 400, /^limit: /],
  ['GET /dags/a%00b', undefined, 400, /^dagId: /],
  ['GET /dags/%E0', undefined, 400, /not a valid url/],
  ['GET /dags/plain/runs/absent', undefined, 404, /has no run "absent"/],
  ['GET /nothing', undefined, 404, /openapi\.json/],
])('bad request %# gets the one error shape', async (line, body, status, message) => {
  expect(await work.admin.send(line, body)).toMatchObject(refusal(status, message));
  expect(work.runs('plain')).toEqual([]);
});

test('a form is not taken for JSON', async () => {
  const reply = await work.admin.send('POST /dags/plain/runs', '{}', {
    'content-type': 'text/plain',
  });
  expect(reply).toMatchObject(refusal(400, /application\/json/));
});

test('/metrics names nothing without a login, and refuses a wrong token', async () => {
  await work.admin.ok('PUT /pools/warehouse', { slots: 3 });
  const read = (headers) => fetch(`${work.url}/metrics`, { headers });
  const totals = await (await read({})).text();
  expect(totals).toMatch(/^howdah_healthy 1$/m);
  expect(totals).toMatch(/^howdah_dags\{state="paused"\} 1$/m);
  expect(totals).not.toContain('warehouse');
  expect(await (await read(work.admin.headers)).text()).toContain(
    'howdah_pool_slots{pool="warehouse"} 3',
  );
  expect((await read({ authorization: 'Bearer wrong' })).status).toBe(401);
});
