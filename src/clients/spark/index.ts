export { findSparkCluster } from './cluster.ts';
export { pollJob, stopJob } from './follow.ts';
export {
  count,
  LAUNCH_FILE_OPTIONS,
  LAUNCH_TEXT_OPTIONS,
  launchOptions,
  textList,
} from './options.ts';
export { canLaunchSpark } from './presence.ts';
export { checkValues } from './refusals.ts';
export { sparkSql } from './sql.ts';
export { sparkSubmit } from './submit.ts';
export { testSpark } from './test-connection.ts';
