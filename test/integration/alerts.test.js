import { createHmac } from 'node:crypto';
import { createServer } from 'node:https';
import { createServer as createSilentServer } from 'node:net';
import { describe, expect, test } from 'vitest';
import { closedPort, listen } from '../loopback.js';
import { connectionEnv, mailServer, selfSigned, webServer } from '../recipients.js';
import { dagFile, project } from '../support.js';

const RUN_ID = 'manual__2026-01-05T00:00:00+00:00';
const TOKEN = '0f3a9c1e-token-77b2d4';
const SECRET = 'SECsigning4242';

const hmac = (key, text) => createHmac('sha256', key).update(text).digest('base64');

const failing = (message, options = '') =>
  `new FunctionOperator({ dag, taskId: 'load', ${options}
     run() { throw new Error(${JSON.stringify(message)}); } });`;

function runWith(connections, body, dagOptions) {
  const files = { 'dags/orders.ts': dagFile('orders', body, dagOptions) };
  return project(files, connectionEnv(connections)).run('orders', ['--date', '2026-01-05']);
}

describe('alerts by mail', () => {
  test('a retry and a failure each say what failed, why, and how to see the log', async () => {
    const { mails, connection } = await mailServer();
    const options = `email: 'ann@example.com; bob@example.com', retries: 1, retryDelay: 0,`;
    const quiet = `new BashOperator({ dag, taskId: 'quiet', bashCommand: 'exit 1', retries: 1,
      retryDelay: 0, email: 'cy@example.com', emailOnRetry: false, emailOnFailure: false });`;
    const run = await runWith(
      { smtp_default: connection, db: 'mysql://etl:hunter2-pw@db' },
      failing('表 is gone, login hunter2-pw\r\nBcc: eve@example.com', options) + quiet,
    );

    const bySubject = Object.fromEntries(mails.map((mail) => [mail.subject, mail]));
    expect(mails).toHaveLength(2);
    expect(bySubject['[Howdah] Task load of DAG orders failed and will be retried'].text).toContain(
      'Try: 1',
    );
    const failure = bySubject['[Howdah] Task load of DAG orders failed'];
    expect(failure.recipients).toEqual(['ann@example.com', 'bob@example.com']);
    expect(failure.from.text).toBe('howdah@example.com');
    expect(failure.text.trimEnd().split('\n')).toEqual([
      `Run: ${RUN_ID}`,
      'Logical date: 2026-01-05T00:00:00Z',
      'Try: 2',
      expect.stringMatching(/^Cause: .*表 is gone, login \*\*\*$/),
      'Bcc: eve@example.com',
      `Log: howdah tasks logs orders load --run-id ${RUN_ID}`,
    ]);
    expect(await run.log('load')).toContain('The failure alert through "smtp_default" was sent.');
  });

  test('a missed deadline is reported, and the run goes on to succeed', async () => {
    const { mails, connection } = await mailServer();
    const body = `new BashOperator({ dag, taskId: 'slow', cwd: '..',
      bashCommand: 'until test -e released; do sleep 0.05; done' });`;
    const options = { deadline: '1s', alerts: [{ connId: 'mail', to: 'ops@example.com' }] };
    const { howdah, json, serve, write } = project(
      { 'dags/orders.ts': dagFile('orders', body, options) },
      connectionEnv({ mail: connection }),
    );
    await howdah(['dags', 'unpause', 'orders']);
    await serve();
    await howdah(['dags', 'trigger', 'orders', '--date', '2026-01-05']);

    await expect.poll(() => mails[0]?.subject).toBe('[Howdah] DAG orders missed its deadline');
    expect(mails[0].text).toContain('1s after it was due');
    expect(mails[0].text).toContain(`Details: howdah runs show orders ${RUN_ID}`);
    write('released', '');
    await expect
      .poll(() => json(['runs', 'show', 'orders', RUN_ID]))
      .toMatchObject({ state: 'success' });
    expect(mails).toHaveLength(1);
  });
});

describe('alerts by webhook', () => {
  test("each service gets its own format and signature, and users' text stays text", async () => {
    const replies = { hooks: '', services: 'ok', 'open-apis': { code: 0 }, robot: { errcode: 0 } };
    const serviceOf = ({ url }) => url.pathname.split('/')[1];
    const { origin, requests } = await webServer((request) => ({
      body: replies[serviceOf(request)],
    }));
    const connections = {
      plain: {
        conn_type: 'webhook',
        password: `${origin}/hooks?sv=1.0`,
        extra: { authorization: 'Bearer abc123' },
      },
      slack: { conn_type: 'slackwebhook', host: `${origin}/services`, password: `T1/B1/${TOKEN}` },
      feishu: `feishu://${origin}/open-apis/bot/v2/hook/${TOKEN}?secret=${SECRET}`,
      ding: `dingtalk://${origin}/robot/send?access_token=${TOKEN}&secret=${SECRET}`,
    };
    const markup = '<!channel> & <at user_id="all">all</at> *now*';
    await runWith(connections, failing(`${markup} ${'象'.repeat(9000)}`), {
      alerts: Object.keys(connections).map((connId) => ({ connId })),
    });

    expect(requests).toHaveLength(4);
    for (const { sent } of requests) expect(Buffer.byteLength(sent)).toBeLessThan(20_000);
    const got = Object.fromEntries(requests.map((request) => [serviceOf(request), request]));
    const { hooks: plain, services: slack, 'open-apis': feishu, robot: ding } = got;
    const title = '[Howdah] Task load of DAG orders failed';
    const command = `howdah tasks logs orders load --run-id ${RUN_ID}`;
    const { text } = plain.json;

    expect(plain.url.search).toBe('?sv=1.0');
    expect(plain.headers.authorization).toBe('Bearer abc123');
    expect(plain.json).toEqual({
      event: 'failure',
      dagId: 'orders',
      runId: RUN_ID,
      logicalDate: '2026-01-05T00:00:00Z',
      taskId: 'load',
      tryNumber: 1,
      cause: expect.stringContaining(markup),
      command,
      title,
      text: expect.stringContaining(`…\nLog: ${command}`),
    });

    expect(slack.url.pathname).toBe(`/services/T1/B1/${TOKEN}`);
    expect(slack.json).toMatchObject({
      mrkdwn: false,
      text: expect.stringContaining('&lt;!channel&gt; &amp; &lt;at'),
    });

    const seconds = feishu.json.timestamp;
    expect(feishu.url.href).toBe(`${origin}/open-apis/bot/v2/hook/${TOKEN}`);
    expect(feishu.json).toEqual({
      msg_type: 'post',
      content: { post: { en_us: { title, content: [[{ tag: 'text', text }]] } } },
      timestamp: expect.stringMatching(/^\d{10}$/),
      sign: hmac(`${seconds}\n${SECRET}`, ''),
    });

    const query = Object.fromEntries(ding.url.searchParams);
    expect(ding.json).toEqual({ msgtype: 'text', text: { content: `${title}\n${text}` } });
    expect(query).toEqual({
      access_token: TOKEN,
      timestamp: expect.stringMatching(/^\d{13}$/),
      sign: hmac(SECRET, `${query.timestamp}\n${SECRET}`),
    });
  });

  test('a token is hidden wherever the connection holds it, and a test posts nothing', async () => {
    const { origin, requests } = await webServer(() => ({}));
    const connections = {
      in_uri: `feishu://${origin}/hook/${TOKEN}-1?secret=${SECRET}`,
      in_query: `webhook://${origin}/hook?key=${TOKEN}-2`,
      in_host: { conn_type: 'slackwebhook', host: `${origin}/services/${TOKEN}-3` },
      in_password: { conn_type: 'dingtalk', password: `${origin}/send?access_token=${TOKEN}-4` },
    };
    const body = `new BashOperator({ dag, taskId: 'env', bashCommand: 'env; echo ${TOKEN}-4' });`;
    const { howdah, run } = project(
      { 'dags/env.ts': dagFile('env', body) },
      connectionEnv(connections),
    );

    const listed = await howdah(['connections', 'list', '--json']);
    const shown = await howdah(['connections', 'show', 'in_host']);
    const tested = await howdah(['connections', 'test', 'in_uri']);
    const log = await (await run('env')).log('env');

    expect(JSON.parse(listed.stdout)).toHaveLength(4);
    expect(shown.stdout).toContain(`${origin}/***`);
    expect(tested.stdout).toContain(`${origin} accepts connections. Nothing was posted`);
    expect(log).toContain('HOWDAH_CONN_IN_URI=feishu://');
    expect(listed.all + shown.all + tested.all + log).not.toMatch(new RegExp(`${TOKEN}|${SECRET}`));
    expect(requests).toEqual([]);
  });
});

test('a failed alert is tried again for those who lack it, and changes no state', async () => {
  const seen = new Set();
  const isFirst = (key) => !seen.has(key) && Boolean(seen.add(key));
  const mail = await mailServer({ refuses: (to) => to.startsWith('full') && isFirst(to) });
  const { origin, requests } = await webServer(({ url }) => {
    const service = url.pathname.split('/')[1];
    if (!isFirst(service)) return { body: service === 'slack' ? 'ok' : { code: 0, errcode: 0 } };
    return {
      plain: { status: 503, body: `Cannot POST ${url.pathname}` },
      moved: { status: 307, headers: { location: `${origin}/elsewhere` } },
      slack: { body: '<html>Sign in</html>' },
      feishu: { body: { code: 19021, msg: 'sign match fail' } },
      ding: { body: { errcode: 310000, errmsg: 'keywords not in content' } },
    }[service];
  });
  const pem = await selfSigned();
  const secure = `https://127.0.0.1:${await listen(createServer({ key: pem, cert: pem }, (_, reply) => reply.end()))}`;
  const connections = {
    mail: mail.connection,
    trusted: { conn_type: 'webhook', password: secure, extra: { ca: pem } },
    untrusted: `webhook://${secure}`,
    silent: `webhook://http://127.0.0.1:${await listen(createSilentServer())}?timeout=0.2`,
    hungUp: `webhook://http://127.0.0.1:${await listen(createSilentServer((socket) => socket.once('data', () => socket.end())))}`,
    plain: `webhook://${origin}/plain/short`,
    moved: `webhook://${origin}/moved`,
    slack: `slackwebhook://${origin}/slack/${TOKEN}`,
    feishu: `feishu://${origin}/feishu/${TOKEN}`,
    ding: `dingtalk://${origin}/ding?access_token=${TOKEN}`,
    down: `webhook://http://127.0.0.1:${await closedPort()}/${TOKEN}`,
  };
  const to = ['ann@example.com', 'full@example.com'];
  const run = await runWith(
    connections,
    `new BashOperator({ dag, taskId: 'load', retries: 1, retryDelay: 0,
       bashCommand: 'test {{ ti.try_number }} = 2' });`,
    {
      alerts: [...Object.keys(connections), 'absent'].map((connId) => ({
        connId,
        to,
        on: ['retry'],
      })),
    },
  );

  expect(run).toMatchObject({ state: 'success', exitCode: 0, tasks: [{ tries: 2 }] });
  expect(mail.mails.map(({ recipients }) => recipients)).toEqual([[to[0]], [to[1]]]);
  expect(requests).toHaveLength(10);
  for (const cause of [
    'refused full@example.com (550 Mailbox unavailable)',
    'HTTP 503: Cannot POST ***',
    'HTTP 307',
    'HTTP 200: <html>Sign in</html>',
    'sign match fail (code 19021)',
    'keywords not in content (code 310000)',
    'connection refused',
    'the server closed the connection',
    'self-signed certificate',
    'no answer in 200ms',
    'There is no connection "absent"',
  ]) {
    expect(run.stderr).toContain(cause);
  }
  expect(run.stderr).not.toContain(TOKEN);
  expect(run.stderr).not.toContain('through "trusted"');
});
