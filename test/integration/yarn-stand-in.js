// A ResourceManager for what a real one cannot be made to show in a moment.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { listen } from '../loopback.js';

export const APPLICATION_ID = 'application_1700000000000_0001';
export const RUNNING = { state: 'RUNNING', finalStatus: 'UNDEFINED' };
export const SUCCEEDED = { state: 'FINISHED', finalStatus: 'SUCCEEDED' };
const KILLED = { state: 'KILLED', finalStatus: 'KILLED' };

/**
 * A new application starts as `report` says. A test may change `apps`; `clusterId`, as a restart
 * does; `isDown`; and `onKill`, to 'refuse' or 'ignore'.
 */
export async function resourceManager(report = RUNNING) {
  const yarn = { apps: [], submitted: 0, clusterId: 1, isDown: false, onKill: 'obey' };
  const asked = new Set();

  function kill(id) {
    if (yarn.onKill === 'refuse') return [403, 'Unauthorized attempt to kill'];
    const app = yarn.apps.find((each) => each.id === id);
    if (!app) return [404, 'Not found'];
    // Like the real one, it needs a moment.
    if (yarn.onKill === 'obey' && asked.has(id)) Object.assign(app, KILLED);
    asked.add(id);
    return [202, { state: app.state }];
  }

  async function answer(request) {
    const { pathname, searchParams } = new URL(request.url, 'http://127.0.0.1');
    const [resource, id] = pathname.split('/').slice(4);
    if (yarn.isDown) return [503, 'Service Unavailable'];
    if (resource === 'info')
      return [200, { clusterInfo: { id: yarn.clusterId, state: 'STARTED' } }];
    if (resource === 'metrics') {
      return [200, { clusterMetrics: { appsCompleted: 0, appsFailed: 0, appsKilled: 0 } }];
    }
    if (request.method === 'PUT') return kill(id);
    if (id === 'new-application') {
      yarn.submitted += 1;
      return [200, { 'application-id': APPLICATION_ID.replace(/1$/, yarn.submitted) }];
    }
    if (request.method === 'POST') {
      const { 'application-id': given, 'application-tags': tags } = await json(request);
      yarn.apps.push({ id: given, applicationTags: tags.tag.join(), ...report });
      return [202, {}];
    }
    const app = yarn.apps.filter(
      ({ applicationTags, state }) =>
        applicationTags.split(',').includes(searchParams.get('applicationTags')) ||
        searchParams.get('states')?.includes(state),
    );
    return [200, { apps: app.length > 0 ? { app } : null }];
  }

  async function handle(request, response) {
    const [status, body] = await answer(request);
    response.writeHead(status).end(typeof body === 'string' ? body : JSON.stringify(body));
  }

  const server = createServer(handle);
  const rpcPort = await listen(server);
  return Object.assign(yarn, {
    handle,
    rpcPort,
    url: `http://127.0.0.1:${rpcPort}`,
    env: { HOWDAH_CONN_YARN_DEFAULT: `yarn://127.0.0.1:${rpcPort}?kill_timeout=5` },
    close: () => once(server.close(), 'close'),
  });
}
