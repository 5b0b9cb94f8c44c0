/** Settings or variables, as a task's options give them. */
export type Values = Readonly<Record<string, string | number | boolean | undefined>>;

export function asText(values: Values = {}, keyPrefix = ''): Record<string, string> {
  return Object.fromEntries(
    Object.entries(values)
      .filter(([, value]) => value !== undefined)
      .map(([key, value]) => [keyPrefix + key, String(value)]),
  );
}
