import { dirname, relative, resolve } from 'node:path';
import QuickLRU from 'quick-lru';
import { Graph } from '../core/graph.ts';
import { sha256 } from '../core/sha256.ts';
import type { DagSpec } from '../core/spec.ts';
import type { Db } from './tables.ts';

/** One version of a DAG: its spec, and every local file that it needs, by absolute path. */
export interface Bundle {
  spec: DagSpec;
  entry: string;
  files: Map<string, Uint8Array>;
}

function hashOf(specText: string, entry: string, files: { path: string; blob: string }[]): string {
  const listing = files.map(({ path, blob }) => `${blob} ${relative(dirname(entry), path)}`).sort();
  return sha256([specText, ...listing].join('\n'));
}

/** Stores the bundle unless it is there already. Its hash does not depend on where it lies. */
export async function saveBundle(tx: Db, bundle: Bundle, now: number): Promise<string> {
  const { spec, entry } = bundle;
  const files = [...bundle.files].map(([path, content]) => ({
    path,
    content,
    blob: sha256(content),
  }));
  const specText = JSON.stringify(spec);
  const hash = hashOf(specText, entry, files);
  const inserted = await tx
    .insertInto('bundles')
    .values({ hash, dagId: spec.dagId, entry, spec: specText, createdAt: now })
    .onConflict((conflict) => conflict.doNothing())
    .returning('hash')
    .executeTakeFirst();
  for (const { path, content, blob } of inserted ? files : []) {
    await tx
      .insertInto('blobs')
      .values({ hash: blob, content })
      .onConflict((conflict) => conflict.doNothing())
      .execute();
    await tx.insertInto('bundleFiles').values({ bundle: hash, path, blob }).execute();
  }
  return hash;
}

// A hash names the same spec for ever, in any database, so this never goes stale. The age is for
// memory's sake: each edit of a DAG leaves a version behind.
const graphs = new QuickLRU<string, Graph>({ maxSize: 1000, maxAge: 120_000 });

export async function readGraph(db: Db, hash: string): Promise<Graph> {
  let graph = graphs.get(hash);
  if (!graph) {
    const { spec } = await db
      .selectFrom('bundles')
      .select('spec')
      .where('hash', '=', hash)
      .executeTakeFirstOrThrow();
    graph = new Graph(JSON.parse(spec) as DagSpec);
    // Only a visit makes the cache let go of what has expired.
    Array.from(graphs.keys());
  }
  graphs.set(hash, graph);
  return graph;
}

/** The versions that are current, or that some run may still need. */
export async function listBundlesInUse(db: Db): Promise<Set<string>> {
  const ofRuns = db.selectFrom('runs').select('bundle');
  const atWork = db.selectFrom('tasks').select('run').where('worker', 'is not', null);
  const rows = await db
    .selectFrom('dags')
    .select('bundle')
    .union(ofRuns.where('state', 'in', ['queued', 'running', 'interrupted']))
    .union(ofRuns.where('id', 'in', db.selectFrom('notices').select('run')))
    .union(ofRuns.where('id', 'in', atWork))
    .execute();
  return new Set(rows.map(({ bundle }) => bundle));
}

export async function readBundleEntry(db: Db, hash: string): Promise<string> {
  const query = db.selectFrom('bundles').select('entry').where('hash', '=', hash);
  return (await query.executeTakeFirstOrThrow()).entry;
}

export async function readBundleFiles(db: Db, hash: string): Promise<Map<string, Uint8Array>> {
  const rows = await db
    .selectFrom('bundleFiles')
    .innerJoin('blobs', 'blobs.hash', 'bundleFiles.blob')
    .select(['path', 'content'])
    .where('bundle', '=', hash)
    .execute();
  return new Map(rows.map(({ path, content }) => [path, content]));
}

/** The bundle's files, once they have been seen to be those that its hash names. */
export async function readVerifiedFiles(db: Db, hash: string): Promise<Map<string, Uint8Array>> {
  const query = db
    .selectFrom('bundles')
    .select(['dagId', 'entry', 'spec'])
    .where('hash', '=', hash);
  const { dagId, entry, spec } = await query.executeTakeFirstOrThrow();
  const files = await readBundleFiles(db, hash);
  const found = [...files].map(([path, content]) => ({ path, blob: sha256(content) }));
  const isPlain = found.every(({ path }) => path === resolve(path));
  if (isPlain && hashOf(spec, entry, found) === hash) return files;
  throw new Error(
    `Version ${hash.slice(0, 8)} of "${dagId}" is damaged in the database: its files do not match ` +
      'its hash. Restore a backup.',
  );
}
