import type { JsonObject } from '../json.ts';

/** Where a service is and how to log in to it. As in Airflow, null and `''` are distinct. */
export interface Connection {
  connId: string;
  connType: string;
  host: string | null;
  port: number | null;
  schema: string | null;
  login: string | null;
  password: string | null;
  extra: JsonObject | null;
}

/** The services that Howdah speaks to: the types each accepts, and its default ids in order. */
export const SERVICES = {
  webhdfs: { types: ['webhdfs', 'hdfs'], defaultIds: ['hdfs_default', 'webhdfs_default'] },
  hiveserver2: {
    types: ['hiveserver2', 'hive_cli', 'jdbc'],
    defaultIds: ['hive_default', 'hiveserver2_default', 'hive_cli_default'],
  },
  spark: { types: ['spark', 'spark_sql'], defaultIds: ['spark_default'] },
  yarn: { types: ['yarn'], defaultIds: ['yarn_default'] },
  ssh: { types: ['ssh'], defaultIds: ['ssh_default'] },
  mysql: { types: ['mysql', 'mariadb'], defaultIds: [] },
  postgres: { types: ['postgres', 'postgresql'], defaultIds: [] },
  smtp: { types: ['smtp', 'email'], defaultIds: ['smtp_default'] },
  webhook: { types: ['webhook'], defaultIds: [] },
  slackwebhook: { types: ['slackwebhook', 'slack_webhook'], defaultIds: [] },
  feishu: { types: ['feishu', 'lark'], defaultIds: [] },
  dingtalk: { types: ['dingtalk', 'dingding'], defaultIds: [] },
} satisfies Record<string, { types: string[]; defaultIds: string[] }>;

export type Service = keyof typeof SERVICES;

/** For the `meta` of an option that names a connection, so that the editor can offer those that fit. */
export function takesConnection(...services: Service[]): { 'x-connection': string[] } {
  return { 'x-connection': services.flatMap((service) => SERVICES[service].types) };
}

export class MissingConnectionError extends Error {
  override name = 'MissingConnectionError';

  constructor(connId: string) {
    super(
      `There is no connection "${connId}". Add it with: howdah connections add ${connId} --uri URI`,
    );
  }
}
