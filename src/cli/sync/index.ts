import { type Command, InvalidArgumentError } from 'commander';
import { DAY } from '../../core/duration.ts';
import { dryRunFlag, durationFlag, jsonFlag } from '../flags.ts';
import { lazily } from '../lazily.ts';

const repeated = (text: string, earlier: string[] = []): string[] => [...earlier, text];

function nameFlag(text: string, earlier?: string[]): string[] {
  if (/^[^/]+\/?$/.test(text)) return repeated(text.replace('/', ''), earlier);
  throw new InvalidArgumentError("Give a name and no path, such as .git or '*.pyc'.");
}

function ownerFlag(text: string): string {
  if (/^[^:]+(:[^:]*)?$/.test(text)) return text;
  throw new InvalidArgumentError('Give USER or USER:GROUP.');
}

function periodFlag(text: string): number {
  const millis = durationFlag(text);
  if (millis > 0 && millis <= DAY) return millis;
  throw new InvalidArgumentError('Give more than nothing, and a day at most.');
}

const EXAMPLES = `
Examples:
  howdah sync --from ssh://etl@master/srv/etl/dags --to /opt/howdah/dags --owner howdah
  howdah sync --from hdfs:///apps/dags --watch
  howdah sync --to ssh://etl@node1,node2/opt/howdah/dags --dry-run`;

export function addSyncCommand(program: Command): void {
  program
    .command('sync')
    .description('mirror a DAG folder over SSH or from HDFS, and switch to it at one stroke')
    .option('--from <place>', 'ssh://USER@HOST/PATH, hdfs:///PATH or a folder (default: the DAGs)')
    .option('--to <place>', 'a folder or ssh://USER@HOST,HOST,…/PATH (default: the DAGs)')
    .option('--nodes-file <file>', 'further hosts to push to, one on each line')
    .option('--conn <id>', 'the SSH or HDFS connection')
    .option('--key-file <file>', 'the private key to log in with')
    .option('--host-key <key>', 'a public key or fingerprint to expect; repeatable', repeated)
    .option('--known-hosts <file>', 'the host keys to expect, in the format of OpenSSH')
    .option('--owner <user[:group]>', 'who is to own the copy', ownerFlag)
    .option('--exclude <name>', 'leave out what has this name; repeatable, and takes *', nameFlag)
    .option('--replace', 'move aside a target that no sync has made')
    .option('--allow-empty', 'follow a source that has become empty')
    .option('--watch', 'keep the target in step until stopped')
    .option('--interval <duration>', 'the pause of --watch (default: 10s)', periodFlag)
    .option('--timeout <duration>', 'how long one sync may take (default: 30m)', periodFlag)
    .addOption(dryRunFlag().conflicts('watch'))
    .addOption(jsonFlag())
    .addHelpText('after', EXAMPLES)
    .action(lazily(() => import('./actions.ts'), 'sync'));
}
