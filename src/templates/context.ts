import { DAY } from '../core/duration.ts';
import { Timezone } from './dates/datetime.ts';
import { Pendulum } from './dates/pendulum.ts';
import { Zone } from './dates/zone.ts';
import { unsupported } from './error.ts';
import { lookUp } from './filters/index.ts';
import type { Lookups } from './lookups.ts';
import { MACROS } from './macros.ts';
import { functions, invoke } from './python/functions.ts';
import { fromJson } from './python/json.ts';
import { taint, taintShape, taintText } from './python/taint.ts';
import { asString, Dict, Module } from './python/values.ts';
import type { Table, Value } from './python/values.ts';
import type { TemplateScope } from './scope.ts';
import { connections, variables, xcomPull } from './stored.ts';

type Names = Table<() => Value>;

/** Names that Airflow defines and we do not. They fail even under `default` or `is defined`. */
export const LACKING = [
  'prev_data_interval_start_success',
  'prev_data_interval_end_success',
  'prev_start_date_success',
  'prev_end_date_success',
  'prev_execution_date_success',
  'inlets',
  'outlets',
  'inlet_events',
  'outlet_events',
  'triggering_asset_events',
  'map_index_template',
  'task_reschedule_count',
];

/** Airflow's template context. Each name is computed only if a template reads it. */
export function airflowNames(scope: TemplateScope, lookups: Lookups): Names {
  const dates = dateNames(scope);
  const conf = once(() => untrustedConf(scope));
  const params = once(
    () => new Dict([...(fromJson(scope.params) as Dict).entries(), ...conf().entries()]),
  );
  const ids = { dag_id: () => scope.dagId, run_id: () => scope.runId, task_id: () => scope.taskId };
  const owner = (): Value => scope.owner;
  const logicalDate = (): Value => Pendulum.at(scope.logicalDate);
  const when = { logical_date: logicalDate, execution_date: logicalDate };
  const interval = {
    data_interval_start: () => Pendulum.at(scope.intervalStart),
    data_interval_end: () => Pendulum.at(scope.intervalEnd),
  };

  const timezone = (): Value => new Timezone(Zone.named(scope.timezone));
  const dag = (): Value =>
    new Module('dag', { dag_id: ids.dag_id, owner, timezone }, `<DAG: ${scope.dagId}>`);
  const task = (): Value =>
    new Module('task', { dag_id: ids.dag_id, task_id: ids.task_id, owner, dag });
  const ti = (): Value =>
    new Module('ti', {
      ...ids,
      ...when,
      task,
      try_number: () => BigInt(scope.tryNumber),
      map_index: () => -1n,
      ...functions({ xcom_pull: xcomPull(scope, lookups) }),
    });
  const run = { dag_id: ids.dag_id, run_id: ids.run_id, run_type: () => scope.runType };

  return {
    ...dates,
    ...when,
    ...interval,
    dag,
    task,
    ti,
    task_instance: ti,
    dag_run: () => new Module('dag_run', { ...run, ...when, ...interval, conf }),
    run_id: ids.run_id,
    task_instance_key_str: () => `${scope.dagId}__${scope.taskId}__${asString(dates.ds_nodash!())}`,
    params,
    macros: () => MACROS,
    var: () => variables(scope, lookups),
    conn: () => connections(scope, lookups),
    ...Object.fromEntries(LACKING.map((name) => [name, () => unsupported(`"${name}"`)])),
  };
}

function dateNames(scope: TemplateScope): Names {
  const at = (millis: number | null): Value => (millis === null ? null : Pendulum.at(millis));
  const logical = (): Value => at(scope.logicalDate);
  const local = (): Value => Pendulum.at(scope.logicalDate, Zone.named(scope.timezone));
  const previous = (): Value => at(scope.previousLogicalDate());
  const next = (): Value => at(scope.nextLogicalDate());

  /** Each of these names is the date through the filter that ends the name. */
  const printed = (prefix: string, date: () => Value, filters = ['ds', 'ds_nodash']): Names =>
    Object.fromEntries(
      filters.map((name) => [prefix + name, () => invoke(lookUp('filter', name), [date()])]),
    );

  return {
    ...printed('', logical, ['ds', 'ds_nodash', 'ts', 'ts_nodash', 'ts_nodash_with_tz']),
    ...printed('local_', local, ['ds', 'ds_nodash', 'ts']),
    ...printed('prev_', previous),
    ...printed('next_', next),
    ...printed('yesterday_', () => at(scope.logicalDate - DAY)),
    ...printed('tomorrow_', () => at(scope.logicalDate + DAY)),
    prev_execution_date: previous,
    next_execution_date: next,
  };
}

function untrustedConf(scope: TemplateScope): Dict {
  const entries = Object.entries(scope.conf);
  const conf = new Dict(
    entries.map(([key, value]) => [taintText(key, key), taint(fromJson(value), key)]),
  );
  return entries[0] ? taintShape(conf, entries[0][0]) : conf;
}

/** A template may change a dict, and must then find it changed. */
function once<T>(make: () => T): () => T {
  let made: T | undefined;
  return () => (made ??= make());
}
