import { NoRetryError } from '../../core/errors.ts';
import { parseCommand } from '../../core/hiveql/commands.ts';
import { describePlace } from '../../core/hiveql/place.ts';
import type { Plan, Setting } from '../../core/hiveql/plan.ts';
import { runStatement } from './operation.ts';
import type { Session } from './session.ts';
import { isSpark } from './session-settings.ts';

// Since 3.0, Hive drops the rest of a command's line from a `--` outside quotes, even within a path
// (`HiveStringUtils.removeComments`). `dfs -rm -r /sales--tmp` would delete /sales.

const QUOTED_FOR_HIVE = /(?<!\\)(['"]).*?(?:(?<!\\)\1|$)/gs;
const PROBE = 'howdah--probe';

const hasDashes = (text: string): boolean => text.replaceAll(QUOTED_FOR_HIVE, ' ').includes('--');
const isCut = ({ name, value }: Setting): boolean => hasDashes(`${name}=${value}`);

/**
 * Refuses a plan with a command or a setting that this server would cut short. A mere variable is
 * left out instead, since it has been substituted whole.
 */
export async function withoutCutCommands(session: Session, plan: Plan): Promise<Plan> {
  const isCutCommand = (sql = ''): boolean => parseCommand(sql).kind === 'other' && hasDashes(sql);
  const isAtRisk =
    plan.settings.some(isCut) ||
    plan.steps.some(({ sql, settings }) => isCutCommand(sql) || settings.some(isCut));
  if (!isAtRisk || !(await cutsAtDashes(session))) return plan;

  const refusal = (subject: string, cure: string): NoRetryError =>
    new NoRetryError(
      `${subject} has "--" outside quotes, where this Hive would cut it short, so nothing was run. ${cure}`,
    );
  const whole = (settings: Setting[], line?: string): Setting[] => {
    const needed = settings.find((setting) => isCut(setting) && !setting.isOptional);
    if (!needed) return settings.filter((setting) => !isCut(setting));
    throw refusal(
      line ?? `The setting "${needed.name}"`,
      'Give the value in hiveconfs, with no variable in it.',
    );
  };
  return {
    settings: whole(plan.settings),
    steps: plan.steps.map((step) => {
      const line = describePlace(step.statement, 'Line');
      if (isCutCommand(step.sql)) throw refusal(line, 'Rename the path, or use an HDFS operator.');
      return { ...step, settings: whole(step.settings, line) };
    }),
  };
}

/** The server is asked, since a vendor's version number does not tell what it has taken over. */
async function cutsAtDashes(session: Session): Promise<boolean> {
  if (await isSpark(session)) return false;
  const { rows } = await runStatement(session, `SET ${PROBE}`, { wantRows: true });
  return !rows.flat().join().includes(PROBE);
}
