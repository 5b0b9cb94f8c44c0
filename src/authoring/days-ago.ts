/** A start date `n` days before the DAG is first seen, at midnight. It never moves afterwards. */
export function daysAgo(n: number): { daysAgo: number } {
  return { daysAgo: n };
}
