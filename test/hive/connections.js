import { describe, expect, test } from 'vitest';
import { hostOf, projectOf } from './support.js';

const WHO = 'SELECT current_user(), current_database()';

/** JDBC's spellings of a connection, on whichever server `server()` gives. */
export function describeConnections(server) {
  describe("JDBC's settings", () => {
    test('take effect in a pasted URL, in a URI and in a jdbc connection', async () => {
      const [host, { secured }] = [hostOf(server()), server()];
      const connections = {
        login: `jdbc:hive2://${secured}/default;user=secured;password=open-sesame;retries=3`,
        proxy: `hiveserver2://${host}/default?hive.server2.proxy.user=hive`,
        values: `jdbc:hive2://${host}/?my.rate=1.10;my.zone=a%3Bb#day=5;kept=url`,
        airflow: JSON.stringify({
          conn_type: 'jdbc',
          host: `jdbc:hive2://${secured}/default;password=open-sesame`,
          login: 'secured',
          extra: { driver_class: 'org.apache.hive.jdbc.HiveDriver' },
        }),
        literal: `jdbc:hive2://${host}/?hive.variable.substitute=false#day=5`,
        tls: `hiveserver2://${host}/default;ssl=true?timeout=2`,
        slip: `hiveserver2://${host}/default?hive.server2.proxy.usr=someone`,
      };
      const names = Object.keys(connections);
      const tasks = Object.fromEntries(names.map((id) => [id, { hiveCliConnId: id, hql: WHO }]));
      tasks.values.hql = "SELECT '${hiveconf:my.rate}', '${hiveconf:my.zone}', ${day}, '${kept}'";
      tasks.literal.hql = "SELECT '${day}'";
      tasks.values.hivevars = { kept: 'task' };
      const env = names.map((id) => [`HOWDAH_CONN_${id.toUpperCase()}`, connections[id]]);
      const run = await projectOf('HiveOperator', tasks, Object.fromEntries(env)).run('d');

      const outcome = (id) => run.task(id).result?.rows[0] ?? run.task(id).note;
      expect(outcome('login')).toEqual(['secured', 'default']);
      expect(outcome('airflow')).toEqual(['secured', 'default']);
      expect(outcome('proxy')).toEqual(['hive', 'default']);
      expect(outcome('values')).toEqual(['1.10', 'a;b', 5, 'task']);
      expect(outcome('literal')).toEqual(['${day}']);
      expect(outcome('tls')).toMatch(/^Cannot connect .* use_ssl=false/);
      expect(outcome('slip')).toContain('Did you mean "hive.server2.proxy.user"?');
    });

    test('are stored by "connections add", with the password hidden', async () => {
      const { howdah } = projectOf('HiveOperator', {}, {});
      const url = `jdbc:hive2://${server().secured}/default;user=secured;password=open-sesame`;
      const said = [
        await howdah(['connections', 'add', 'dw', '--uri', url]),
        await howdah(['connections', 'list', '--json']),
        await howdah(['connections', 'test', 'dw']),
      ];

      expect(said.map(({ exitCode }) => exitCode)).toEqual([0, 0, 0]);
      expect(said[2].all).toContain(`at ${server().secured}, as secured`);
      expect(said.map(({ all }) => all).join()).not.toContain('open-sesame');
    });
  });
}
