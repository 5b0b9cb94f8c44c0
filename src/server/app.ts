import type { RequestListener } from 'node:http';
import cookie from '@fastify/cookie';
import helmet from '@fastify/helmet';
import swagger from '@fastify/swagger';
import Fastify, { type FastifyInstance } from 'fastify';
import {
  jsonSchemaTransform,
  jsonSchemaTransformObject,
  serializerCompiler,
  validatorCompiler,
} from 'fastify-type-provider-zod';
import { SecretMask } from '../core/secret-mask.ts';
import { version } from '../core/version.ts';
import type { Vault } from '../store/vault.ts';
import type { Backend, WebSettings } from './backend.ts';
import { BODY_LIMIT } from './body.ts';
import { SESSION_COOKIE } from './caller.ts';
import { ChangeFeed } from './changes.ts';
import { Doorkeeper } from './doorkeeper.ts';
import { explain, sendError } from './errors.ts';
import { addMetrics } from './metrics.ts';
import { mount } from './mount.ts';
import { addPages } from './pages.ts';
import type { Shared } from './route.ts';
import { ROUTES } from './routes/index.ts';

const SELF = ["'self'"];

const POLICY = {
  defaultSrc: ["'none'"],
  scriptSrc: SELF,
  styleSrc: SELF,
  imgSrc: [...SELF, 'data:'],
  fontSrc: SELF,
  connectSrc: SELF,
  workerSrc: SELF,
  baseUri: SELF,
  formAction: SELF,
  frameAncestors: ["'none'"],
};

/** A mask takes time to build, so one serves for as long as the secrets stay the same. */
function masksOf(vault: Vault): Shared['mask'] {
  let last: { secrets: string[]; mask: SecretMask } | undefined;
  return async () => {
    const secrets = await vault.secrets();
    if (last?.secrets !== secrets) last = { secrets, mask: new SecretMask(secrets) };
    return last.mask;
  };
}

/** No form can send JSON, and no other site's script may, so this too stops forged requests. */
function acceptOnlyJson(app: FastifyInstance): void {
  const parse = app.getDefaultJsonParser('error', 'error');
  app.removeAllContentTypeParsers();
  app.addContentTypeParser<string>(
    'application/json',
    { parseAs: 'string' },
    (request, text, done) => (text === '' ? done(null) : void parse(request, text, done)),
  );
}

async function addDocument(app: FastifyInstance, { pathPrefix }: WebSettings): Promise<void> {
  await app.register(swagger, {
    openapi: {
      openapi: '3.1.0',
      info: {
        title: 'Howdah',
        version,
        description: 'x-needs is the least role that an operation takes, on its DAG if it has one.',
      },
      servers: [{ url: pathPrefix || '/' }],
      components: {
        securitySchemes: {
          token: { type: 'http', scheme: 'bearer' },
          session: { type: 'apiKey', in: 'cookie', name: SESSION_COOKIE },
        },
      },
      security: [{ token: [] }, { session: [] }],
    },
    transform: jsonSchemaTransform,
    transformObject: jsonSchemaTransformObject,
  });
  app.get('/api/openapi.json', { schema: { hide: true } }, () => app.swagger());
}

/** The API, the metrics and the UI. */
export async function createApp(backend: Backend, settings: WebSettings): Promise<RequestListener> {
  const app = Fastify({
    bodyLimit: BODY_LIMIT,
    exposeHeadRoutes: false,
    trustProxy: settings.trustProxy.length > 0 && settings.trustProxy,
    routerOptions: { maxParamLength: 4096 },
    frameworkErrors: (error, _request, reply) =>
      void sendError(reply, { code: 'invalid', message: error.message }),
    schemaController: {
      // Given here, they keep Fastify from loading compilers of its own.
      compilersFactory: {
        buildValidator: (() => validatorCompiler) as never,
        buildSerializer: (() => serializerCompiler) as never,
      },
    },
  });
  acceptOnlyJson(app);
  app.setErrorHandler((error: Error, request, reply) => {
    const explained = explain(error, request.routeOptions.bodyLimit);
    if (!explained) backend.onError(error);
    const message = "The request failed. The service's log has the cause.";
    return sendError(reply, explained ?? { code: 'internal', message });
  });
  await app.register(helmet, {
    contentSecurityPolicy: { useDefaults: false, directives: POLICY },
    enableCSPNonces: true,
    // It binds a whole host name, which only the proxy that ends TLS can vouch for.
    strictTransportSecurity: false,
  });
  await app.register(cookie);
  await addDocument(app, settings);

  const shared: Shared = {
    backend,
    settings,
    db: backend.store.db,
    doorkeeper: new Doorkeeper(),
    changes: new ChangeFeed(backend),
    mask: masksOf(backend.vault),
  };
  for (const [tag, routes] of Object.entries(ROUTES)) {
    for (const route of routes) mount(app, shared, route, tag);
  }
  addMetrics(app, backend);
  await addPages(app, settings);
  await app.ready();
  return (request, response) => app.routing(request, response);
}
