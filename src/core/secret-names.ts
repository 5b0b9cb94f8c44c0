/** Airflow's list, and the names under which Hadoop, Hive and Spark take secrets. */
const SENSITIVE = new RegExp(
  'accesskey|accountkey|apikey|authorization|azuresas|connectionstring|^cookie$|credential|' +
    'httpcookie|httpheader|^jwt$|keyfiledict|passphrase|passwd|password|privatekey|proxies|' +
    'proxy(?!user)|pwd|secret|serviceaccount|token',
);

/** A word counts anywhere in the name, whatever its case and separators. */
export function isSensitiveName(name: string): boolean {
  return SENSITIVE.test(name.toLowerCase().replaceAll(/[^a-z]/g, ''));
}
