import { posix } from 'node:path';
import { buffer } from 'node:stream/consumers';
import type { Connection } from '../../core/connections/connection.ts';
import { NoRetryError } from '../../core/errors.ts';
import { ClusterNames } from './cluster-names.ts';
import { Http } from './http.ts';
import { authorityOf, hasForeignScheme, resolvePath } from './paths.ts';
import { RemoteError, type Reply, UnavailableError } from './reply.ts';
import { umaskOf } from './server-settings.ts';
import { webHdfsSettings } from './settings.ts';
import type { Source } from './sources.ts';
import { type Operation, type Query, Transport } from './transport.ts';

export interface Entry {
  path: string;
  isFolder: boolean;
  /** In bytes. It lags while the file is open for writing. */
  length: number;
  /** Stays with a file when it is renamed. */
  fileId: number | undefined;
  /** By the NameNode's clock. A file's changes when it is created or closed, not as it grows. */
  modifiedAt: number;
  blockSize: number;
  /** The permission bits. */
  mode: number;
  owner: string;
  group: string;
  hasAcl: boolean;
}

interface FileStatus {
  /** In octal. */
  permission: string;
  owner: string;
  group: string;
  aclBit?: boolean;
  pathSuffix: string;
  type: string;
  length: number;
  fileId?: number;
  modificationTime: number;
  blockSize: number;
}

interface DirectoryListing {
  partialListing: { FileStatuses: { FileStatus: FileStatus[] } };
  remainingEntries: number;
}

interface ClientOptions {
  signal?: AbortSignal;
  env?: NodeJS.ProcessEnv;
  /** Whether to wait, for a while, when HDFS says that it is not ready. Default: true. */
  waits?: boolean;
  /** Is told of such a wait, and of a cluster's name that could not be checked. */
  log?: (message: string) => void;
}

/** How a server says that it lacks an operation, or keeps it from this user. */
const WILL_NOT_SAY = /^(AccessControl|IllegalArgument|UnsupportedOperation|QueryParam)Exception$/;

/** Gives `use` a client, and closes its sockets however `use` ends. */
export async function withWebHdfs<T>(
  connection: Connection,
  { signal, env = process.env, waits = true, log }: ClientOptions,
  use: (hdfs: WebHdfs) => Promise<T>,
): Promise<T> {
  const settings = await webHdfsSettings(connection, env);
  const http = await Http.open(settings);
  const transport = new Transport(settings, http, { waits, onWait: log });
  try {
    const user =
      settings.proxyUser ??
      (settings.kerberos ? await userOfTicket(transport, signal) : settings.user);
    const names = new ClusterNames(transport);
    const result = await use(new WebHdfs(transport, names, user, signal));
    await names.checkAssumed(signal);
    return result;
  } finally {
    http.close();
  }
}

/** Only the cluster knows which user a principal is, by its `auth_to_local` rules. */
async function userOfTicket(transport: Transport, signal?: AbortSignal): Promise<string> {
  const answer = ({ json }: Reply): string | undefined =>
    typeof json.Path === 'string' ? json.Path : undefined;
  const query = { op: 'GETHOMEDIRECTORY' };
  return posix.basename(
    await transport.request({ method: 'GET', path: '/', query, answer }, signal),
  );
}

/** The file operations of WebHDFS. They take absolute paths, such as `resolve` gives. */
export class WebHdfs {
  readonly #transport: Transport;
  readonly #names: ClusterNames;
  readonly #signal: AbortSignal | undefined;
  #umask: number | undefined;
  /** Whose permissions apply. */
  readonly user: string;

  constructor(
    transport: Transport,
    names: ClusterNames,
    user: string,
    signal: AbortSignal | undefined,
  ) {
    this.#names = names;
    this.#transport = transport;
    this.#signal = signal;
    this.user = user;
  }

  get activeEndpoint(): string {
    return this.#transport.activeEndpoint;
  }

  /** The same client under another signal, to clean up after the first has aborted. */
  withSignal(signal: AbortSignal): WebHdfs {
    return new WebHdfs(this.#transport, this.#names, this.user, signal);
  }

  /**
   * The absolute path that a user's text means. Only the server can tell whether a URI names another
   * cluster, so then it is the next request, and every later one, that fails before it is sent.
   */
  resolve(text: string): string {
    const path = resolvePath(text, `/user/${this.user}`);
    const authority = authorityOf(text);
    if (authority) this.#names.assume(authority, text);
    return path;
  }

  /**
   * The path of a URI that another server of the cluster gave, such as a table's location. Undefined
   * if it is known to lie elsewhere.
   */
  async ownPath(uri: string): Promise<string | undefined> {
    const authority = authorityOf(uri);
    if (hasForeignScheme(uri)) return undefined;
    if (authority && (await this.#names.isForeign(authority, this.#signal))) return undefined;
    return resolvePath(uri, '/');
  }

  /** Undefined only when a NameNode says that the path does not exist. */
  async status(path: string): Promise<Entry | undefined> {
    const status = await this.#get<FileStatus>(path, { op: 'GETFILESTATUS' }, 'FileStatus');
    return status && entryOf(path, status);
  }

  /** A folder's entries in HDFS's order, a page at a time. A missing folder has none. */
  async *list(folder: string): AsyncGenerator<Entry> {
    const asked = new Set<string | undefined>();
    let startAfter: string | undefined;
    do {
      if (asked.has(startAfter)) throw new Error(`HDFS lists ${folder} in a circle.`);
      asked.add(startAfter);
      // Given a capital in any parameter's name, a NameNode decodes the values twice, so that a
      // name holding %3A would lead to the wrong page.
      const query = { op: 'LISTSTATUS_BATCH', startafter: startAfter };
      const listing = await this.#get<DirectoryListing>(folder, query, 'DirectoryListing');
      const page = listing?.partialListing.FileStatuses.FileStatus ?? [];
      yield* page.map((status) => entryOf(posix.join(folder, status.pathSuffix), status));
      startAfter = listing?.remainingEntries ? page.at(-1)?.pathSuffix : undefined;
    } while (startAfter);
  }

  /** As `status`, for what has to be a file. */
  async file(path: string): Promise<Entry> {
    const entry = await this.status(path);
    if (!entry) throw new Error(`${path} does not exist in HDFS.`);
    if (entry.isFolder) throw new Error(`${path} is a folder in HDFS. Give the path of a file.`);
    return entry;
  }

  /** Whether a writer still holds the file. False too when the server will not say. */
  async isOpen({ path, length }: Entry): Promise<boolean> {
    // Asking from the end keeps the file's list of blocks out of the reply.
    const query = { op: 'GET_BLOCK_LOCATIONS', offset: String(length), length: '1' };
    const blocks = await unlessWithheld(
      this.#get<{ isUnderConstruction: boolean }>(path, query, 'LocatedBlocks'),
    );
    return blocks?.isUnderConstruction === true;
  }

  /** A file's bytes. Trust them only once the end has come: a file that changed throws there. */
  async *read(source: string | Entry): AsyncGenerator<Buffer> {
    const file = typeof source === 'string' ? await this.file(source) : source;
    const { path, length } = file;
    const changed = (): Error => new Error(`${path} changed in HDFS while it was being read.`);
    if (await this.isOpen(file)) throw new Error(`${path} is still being written.`);
    let offset = 0;
    for (let start = -1; start < offset;) {
      start = offset;
      try {
        for await (const chunk of this.#open(path, offset)) {
          if ((offset += chunk.length) > length) throw changed();
          yield chunk;
        }
        break;
      } catch (error) {
        // A transfer that broke after some progress is taken up where it stopped.
        if (!(error instanceof UnavailableError) || offset === start) throw error;
        if (offset === length) break;
      }
    }
    const now = await this.status(path);
    if (!now || now.fileId !== file.fileId || now.modifiedAt !== file.modifiedAt) throw changed();
    if (offset < length) throw new Error(`HDFS gave ${offset} of the ${length} bytes of ${path}.`);
  }

  /** Up to `length` bytes, in one request. It does not check that the file is closed or unchanged. */
  async readRange(file: Entry, offset: number, length: number): Promise<Buffer> {
    if (length <= 0 || offset >= file.length) return Buffer.alloc(0);
    return buffer(this.#open(file.path, offset, Math.min(length, file.length - offset)));
  }

  /**
   * Makes missing parent folders, replaces any file of that name, and checks the length. Not atomic.
   * Without a `mode`, the file gets what `hdfs dfs -put` gives, within the bits of `limit`.
   */
  async create(
    path: string,
    source: Source,
    { mode, limit = 0o777 }: { mode?: number; limit?: number } = {},
  ): Promise<Entry> {
    // Left to CREATE, new parents would take the mode of the folder above, such as the 777 of /tmp.
    await this.mkdirs(posix.dirname(path));
    const permission = await this.#permission(mode?.toString(8), 0o666 & limit);
    const query = { op: 'CREATE', overwrite: 'true', ...permission };
    const sent = await this.#transport.upload({ method: 'PUT', path, query }, source, this.#signal);
    const written = await this.status(path);
    if (written?.length === sent) return written;
    throw new Error(`HDFS holds ${written?.length ?? 0} of the ${sent} bytes sent for ${path}.`);
  }

  /** Makes the folder and its parents, unless they exist. `permission` is octal, and by default as with `hdfs dfs -mkdir -p`. */
  async mkdirs(path: string, permission?: string): Promise<void> {
    const query = { op: 'MKDIRS', ...(await this.#permission(permission, 0o777)) };
    const made = await this.#change('PUT', path, query);
    if (!made) throw new Error(`HDFS declined to make the folder ${path}.`);
  }

  /** The destination is the new path itself, in a folder that exists. It must not be a folder. */
  async rename(
    path: string,
    destination: string,
    { overwrite }: { overwrite: boolean },
  ): Promise<void> {
    // Without `renameoptions`, a destination that is a folder would swallow the file.
    const tryToRename = (): Promise<boolean> =>
      this.#rename(path, destination, overwrite ? 'OVERWRITE' : 'NONE');
    if (await tryToRename()) return;
    // HttpFS ignores `renameoptions`, so there a file is replaced in two steps.
    if (
      overwrite &&
      (await this.status(path)) &&
      (await this.status(destination))?.isFolder === false
    ) {
      await this.delete(destination);
      if (await tryToRename()) return;
    }
    throw new Error(`HDFS declined to rename ${path} to ${destination}.`);
  }

  /** A rename that takes the rights to delete all in the path. Says whether it was done. */
  renameToTrash(path: string, destination: string): Promise<boolean> {
    return this.#rename(path, destination, 'TO_TRASH');
  }

  /** Whether the NameNode's `fs.trash.interval` is set. True too when the server will not say. */
  async hasTrash(): Promise<boolean> {
    const query = { op: 'GETSERVERDEFAULTS' };
    const defaults = await unlessWithheld(
      this.#get<{ trashInterval?: number }>('/', query, 'FsServerDefaults'),
    );
    return defaults?.trashInterval !== 0;
  }

  /** This user's trash for a path. An encryption zone has its own, since no rename leaves a zone. */
  async trashRoot(path: string): Promise<string> {
    const root = await unlessWithheld(this.#get<string>(path, { op: 'GETTRASHROOT' }, 'Path'));
    return resolvePath(root ?? '.Trash', `/user/${this.user}`);
  }

  async umask(): Promise<number> {
    return (this.#umask ??= await umaskOf(this.#transport, this.#signal));
  }

  /** Deletes for good, bypassing the trash, and says whether there was anything. */
  async delete(path: string, { recursive = false } = {}): Promise<boolean> {
    if (posix.resolve('/', path) === '/')
      throw new NoRetryError('The root of HDFS is never deleted.');
    return this.#change('DELETE', path, { op: 'DELETE', recursive: String(recursive) });
  }

  /** The entries of an ACL that the mode does not hold, such as `user:hive:r-x`. */
  async acl(path: string): Promise<string[]> {
    const acl = await this.#get<{ entries: string[] }>(path, { op: 'GETACLSTATUS' }, 'AclStatus');
    if (!acl) throw new Error(`${path} does not exist in HDFS.`);
    return acl.entries;
  }

  /** Adds or changes entries, as `hdfs dfs -setfacl -m` does. Unless given, the mask is computed anew. */
  addAcl(path: string, aclSpec: string): Promise<void> {
    return this.#set(path, { op: 'MODIFYACLENTRIES', aclspec: aclSpec });
  }

  setAcl(path: string, aclSpec: string): Promise<void> {
    return this.#set(path, { op: 'SETACL', aclspec: aclSpec });
  }

  removeDefaultAcl(path: string): Promise<void> {
    return this.#set(path, { op: 'REMOVEDEFAULTACL' });
  }

  setMode(path: string, mode: number): Promise<void> {
    return this.#set(path, { op: 'SETPERMISSION', permission: mode.toString(8) });
  }

  setOwner(path: string, to: { owner: string } | { group: string }): Promise<void> {
    return this.#set(path, { op: 'SETOWNER', ...to });
  }

  /** Under a default ACL, Hadoop 3 uses the unmasked bits. Hadoop 2 ignores them, as its shell does. */
  async #permission(exact: string | undefined, unmasked: number): Promise<Query> {
    if (exact !== undefined) return { permission: exact };
    const permission = (unmasked & ~(await this.umask())).toString(8);
    return { permission, unmaskedpermission: unmasked.toString(8) };
  }

  #rename(path: string, destination: string, renameoptions: string): Promise<boolean> {
    const query = { op: 'RENAME', destination, renameoptions };
    return this.#request({ method: 'PUT', path, query }, ({ json }) => json.boolean !== false);
  }

  async *#open(path: string, offset: number, length?: number): AsyncGenerator<Buffer> {
    const query = { op: 'OPEN', offset: String(offset), length: length?.toString() };
    await this.#names.checkAssumed(this.#signal);
    yield* this.#transport.download({ method: 'GET', path, query }, this.#signal);
  }

  async #request<Answer>(
    operation: Operation,
    answer: (reply: Reply) => Answer | undefined,
  ): Promise<Answer> {
    await this.#names.checkAssumed(this.#signal);
    return this.#transport.request({ ...operation, answer }, this.#signal);
  }

  async #set(path: string, query: { op: string } & Query): Promise<void> {
    await this.#request({ method: 'PUT', path, query }, () => true);
  }

  #change(method: 'PUT' | 'DELETE', path: string, query: { op: string } & Query): Promise<boolean> {
    return this.#request(
      { method, path, query },
      ({ json }) => json.boolean as boolean | undefined,
    );
  }

  async #get<Answer>(
    path: string,
    query: { op: string },
    key: string,
  ): Promise<Answer | undefined> {
    try {
      return await this.#request(
        { method: 'GET', path, query },
        ({ json }) => json[key] as Answer | undefined,
      );
    } catch (error) {
      if (error instanceof RemoteError && error.exception === 'FileNotFoundException')
        return undefined;
      throw error;
    }
  }
}

async function unlessWithheld<T>(answer: Promise<T>): Promise<T | undefined> {
  try {
    return await answer;
  } catch (error) {
    if (error instanceof RemoteError && WILL_NOT_SAY.test(error.exception)) return undefined;
    throw error;
  }
}

function entryOf(path: string, status: FileStatus): Entry {
  const { type, length, fileId, modificationTime: modifiedAt, blockSize, owner, group } = status;
  // Some servers mark an ACL or encryption in bits above the sticky one.
  const mode = parseInt(status.permission, 8) & 0o1777;
  const [isFolder, hasAcl] = [type === 'DIRECTORY', status.aclBit === true];
  return { path, isFolder, length, fileId, modifiedAt, blockSize, mode, owner, group, hasAcl };
}
