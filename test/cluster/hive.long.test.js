import { describeLoadCrashes } from '../hive/load-crashes.js';
import { useSparkServer } from '../hive/spark-server.js';
import { describeLongPart } from '../hive/suite.js';

const spark = useSparkServer();
describeLongPart(() => spark);
describeLoadCrashes(() => spark);
