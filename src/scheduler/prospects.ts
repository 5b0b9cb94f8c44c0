import { sql } from 'kysely';
import type { Db } from '../store/tables.ts';

/** 0 where there is surely nothing to hand out. A limit or a pause may hold back what there is. */
export type Prospects = Record<'sensors' | 'operators' | 'notices', number>;

const anyReady = (isSensor: 0 | 1): string => `
  select count(*) from (
    select id from tasks where state = 'scheduled' and "isSensor" = ${isSensor}
    order by priority desc, id limit 1
  ) ready`;

const PROSPECTS = sql.raw<Prospects>(`
  select (${anyReady(1)}) as sensors, (${anyReady(0)}) as operators,
    (select count(*) from (select id from notices where worker is null limit 1) due) as notices`);

/** One cheap look, which spares most rounds several wide queries that would find nothing. */
export async function readProspects(tx: Db): Promise<Prospects> {
  return (await PROSPECTS.execute(tx)).rows[0] as Prospects;
}
