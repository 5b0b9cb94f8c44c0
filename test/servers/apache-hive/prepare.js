import { createHash } from 'node:crypto';
import { copyFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { cached } from '../../../dist/src/sandbox/cache.js';

const ON_JAVA_8 = { pom: 'pom-2-and-3.xml', main: 'Java8Launcher', findJdk: java8 };

/** Each with the Hadoop and Tez of its time. */
const RELEASES = {
  2.3: { ...ON_JAVA_8, versions: { hive: '2.3.9', hadoop: '2.10.1', tez: '0.9.2' } },
  3.1: { ...ON_JAVA_8, versions: { hive: '3.1.3', hadoop: '3.1.0', tez: '0.9.2' } },
  '4.0': {
    pom: 'pom-4.xml',
    main: 'Launcher',
    findJdk: () => process.env.JAVA_HOME,
    versions: { hive: '4.0.1', hadoop: '3.3.6', tez: '0.10.4' },
  },
};
export const HIVE_VERSIONS = Object.keys(RELEASES);

async function java8() {
  if (process.env.HOWDAH_TEST_JAVA_8) return process.env.HOWDAH_TEST_JAVA_8;
  return cached('openjdk-8', {}, async (folder, scratch) => {
    const prefix = join(scratch, 'conda');
    const args = ['create', '--yes', '--prefix', prefix, '--channel', 'conda-forge', 'openjdk=8'];
    await execa('micromamba', args).catch((cause) => {
      const cure = 'Install micromamba, or set HOWDAH_TEST_JAVA_8 to the home of one.';
      throw new Error(`Hive 2.3 and 3.1 need a JDK 8. ${cure}`, { cause });
    });
    await execa('cp', ['-a', `${prefix}/.`, folder]);
  });
}

/** Makes a folder from files beside this one, once for each version of those files. */
function builtFrom(name, files, build) {
  const sources = files.map((file) => fileURLToPath(new URL(file, import.meta.url)));
  const hash = createHash('sha256');
  for (const source of sources) hash.update(readFileSync(source));
  return cached(`${name}-${hash.digest('hex').slice(0, 10)}`, {}, (folder, scratch) => {
    sources.forEach((source, at) => copyFileSync(source, join(scratch, files[at])));
    return build(folder, execa({ cwd: scratch }));
  });
}

/** Downloads this Hive (200 to 280 MB) and compiles its launcher, unless the cache has them. */
export async function prepareApacheHive(version) {
  const { pom, main, findJdk, versions } = RELEASES[version];
  const jdk = await findJdk();
  const tool = (name) => (jdk ? join(jdk, 'bin', name) : name);
  const name = `apache-hive-${versions.hive}`;

  const properties = Object.entries(versions).map(([part, it]) => `-D${part}.version=${it}`);
  const jars = await builtFrom(name, [pom], (folder, run) =>
    run('mvn', ['-B', '-q', '-f', pom, 'validate', `-Ddestination=${folder}`, ...properties]),
  );
  const sources = [`${main}.java`, 'Directory.java'];
  const launcher = await builtFrom(name, sources, (folder, run) =>
    run(tool('javac'), ['-proc:none', '-cp', `${jars}/*`, '-d', folder, ...sources]),
  );
  // hive-exec holds its own copies of libraries, which must win over the others.
  const first = join(jars, `hive-exec-${versions.hive}.jar`);
  const classpath = [launcher, first, `${jars}/*`, `${jars}/log4j1/*`, jars];
  return { java: tool('java'), jars, classpath, main };
}
