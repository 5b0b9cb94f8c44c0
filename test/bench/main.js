import { availableParallelism, cpus } from 'node:os';
import { Argument, program } from 'commander';
import { measureAirflow } from './peers/airflow.js';
import { measurePrefect } from './peers/prefect.js';
import { COLUMNS, judge } from './verdict.js';
import { etl } from './workloads/etl.js';
import { history } from './workloads/history.js';
import { manyNodes } from './workloads/many-nodes.js';
import { parse } from './workloads/parse.js';
import { chain, fan, functions, growth, oneShot } from './workloads/runs.js';
import { sensors } from './workloads/sensors.js';
import { idle, ready } from './workloads/service.js';
import { transfer } from './workloads/transfer.js';

const WORKLOADS = {
  chain,
  fan,
  'many-nodes': manyNodes,
  functions,
  'one-shot': oneShot,
  ready,
  idle,
  parse,
  growth,
  history,
  sensors,
  transfer,
  etl,
};

program
  .name('npm run bench --')
  .addArgument(new Argument('[workloads...]', 'default: all').choices(Object.keys(WORKLOADS)))
  .option('--peers', 'measure Airflow and Prefect too')
  .parse();
const chosen = new Set(program.args.length > 0 ? program.args : Object.keys(WORKLOADS));

console.log(`${availableParallelism()} cores (${cpus()[0].model}), Node ${process.version}`);
const ofPeers = chosen.has('many-nodes') ? new Set([...chosen, 'chain', 'fan']) : chosen;
const peers = program.opts().peers
  ? { prefect: await measurePrefect(ofPeers), airflow: await measureAirflow(ofPeers) }
  : {};

const table = {};
for (const name of chosen) {
  for await (const figure of WORKLOADS[name]()) {
    const line = (table[figure.name] = judge(figure, peers));
    console.log(`Howdah: ${figure.name} ${line.howdah} ${line.unit}`);
    if (line.met === false) process.exitCode = 1;
  }
}
console.table(table, COLUMNS);
