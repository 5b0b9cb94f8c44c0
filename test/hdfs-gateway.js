import { createServer, request as send } from 'node:http';
import { listen } from './loopback.js';

/**
 * A proxy on loopback before a real NameNode or HttpFS. Gives its port. For each request,
 * `intercept` may return a status to answer with, or a function to call with the real server's
 * response in place of passing it on.
 */
export function gateway(host, intercept) {
  return listen(
    createServer(async (request, response) => {
      const verdict = await intercept(request);
      if (typeof verdict === 'number') return response.writeHead(verdict).end();
      const { method, headers, url } = request;
      const onward = send(`http://${host}${url}`, { method, headers }, (reply) => {
        if (typeof verdict === 'function') return verdict(reply.resume(), response);
        reply.pipe(response.writeHead(reply.statusCode, reply.headers));
      });
      request.pipe(onward.on('error', () => response.destroy()));
    }),
  );
}
