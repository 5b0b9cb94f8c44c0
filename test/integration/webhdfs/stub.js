import { createServer } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import { buffer } from 'node:stream/consumers';
import { listen } from '../../loopback.js';

export function remoteException(exception, status = 403) {
  return { status, json: { RemoteException: { exception, message: 'Not now' } } };
}

/**
 * A NameNode and DataNode for faults that the real ones cannot be made to show. An override, named
 * for an operation or `DATA` or `ANY`, returns the reply, or nothing for the usual one.
 */
export async function hdfsStub({ tls, ...overrides } = {}) {
  const files = new Map();
  const calls = [];
  let nextId = 1;
  const usual = {
    GETFILESTATUS({ path }) {
      const FileStatus = path === '/' ? { type: 'DIRECTORY' } : files.get(path);
      return FileStatus
        ? { json: { FileStatus: { permission: '644', ...FileStatus } } }
        : remoteException('FileNotFoundException', 404);
    },
    MKDIRS: () => ({ json: { boolean: true } }),
    CREATE: ({ url }) => ({ status: 307, headers: { location: `${url.pathname}?op=DATA` } }),
    DATA({ path, body }) {
      files.set(path, { type: 'FILE', length: body.length, fileId: nextId++ });
      return { status: 201 };
    },
    RENAME({ path, url }) {
      if (!files.has(path)) return remoteException('FileNotFoundException', 404);
      files.set(url.searchParams.get('destination'), files.get(path));
      files.delete(path);
      return {};
    },
    DELETE: ({ path }) => ({ json: { boolean: files.delete(path) } }),
  };

  async function answer(request, response) {
    const url = new URL(request.url, 'http://stub');
    if (!url.pathname.includes('/webhdfs/v1')) return response.writeHead(404).end();
    const op = url.searchParams.get('op');
    const path = decodeURIComponent(url.pathname.split('/webhdfs/v1')[1]);
    const body = await buffer(request).catch(() => undefined);
    if (!body) return;
    const call = { op, url, path, body, request, usual: () => usual[op](call) };
    calls.push(call);
    const reply = (await (overrides[op] ?? overrides.ANY)?.(call)) ?? call.usual();
    response.writeHead(reply.status ?? 200, reply.headers);
    response.end(reply.text ?? JSON.stringify(reply.json));
  }

  const port = await listen(tls ? createSecureServer(tls, answer) : createServer(answer));
  return {
    port,
    files,
    calls,
    connection: { connId: 'stub', host: '127.0.0.1', port, login: 'etl' },
  };
}
