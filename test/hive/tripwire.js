import { connect, createServer } from 'node:net';
import { listen } from '../loopback.js';

/**
 * A relay to the server of a connection URI, which stops at the first request that matches. That
 * request is withheld, and so is all that follows on its socket. `deliver` sends it alone and gives the reply;
 * `resume` lets the socket carry on.
 */
export async function tripwire(uri, pattern) {
  const target = new URL(uri);
  let onTrip;
  const tripped = new Promise((resolve) => (onTrip = resolve));
  const port = await listen(
    createServer((client) => {
      const server = connect(Number(target.port), target.hostname).on('error', () => {});
      let withheld = false;
      server.on('data', (reply) => client.write(reply)).on('end', () => client.end());
      client.on('close', () => withheld || server.destroy());
      client.on('data', (request) => {
        if (withheld) return;
        if (!onTrip || !pattern.test(request.toString('latin1'))) return void server.write(request);
        withheld = true;
        const deliver = () => {
          server.write(request);
          return new Promise((resolve) => server.once('data', (reply) => resolve(String(reply))));
        };
        const resume = () => ((withheld = false), deliver());
        onTrip({ deliver, resume, hangUp: () => server.destroy() });
        onTrip = undefined;
      });
    }),
  );
  return { uri: uri.replace(`:${target.port}`, `:${port}`), tripped };
}
