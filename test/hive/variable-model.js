import fc from 'fast-check';

// Scripts with variables, and what each must give, worked out without any of Howdah's code.
// Scripts are drawn as data, so that the model parses nothing but references.

const name = fc.constantFrom('a', 'b', 'ab', 'my.day');
const reference = fc.oneof(
  {
    weight: 12,
    arbitrary: fc
      .tuple(fc.constantFrom('', '', 'hivevar:', 'hiveconf:', 'HIVEVAR:'), name)
      .map(([prefix, each]) => `\${${prefix}${each}}`),
  },
  { weight: 2, arbitrary: fc.constantFrom('${a${b}}', '${hiveconf:${a}}') },
  { weight: 1, arbitrary: fc.constantFrom('${ a }', '${env:HOWDAH_NONE}', '${hivevars:a}') },
);
const word = fc.constantFrom('b', 'b', 'a', '7', '/中', 'x y', '$1');
const value = fc.oneof(
  { weight: 4, arbitrary: word },
  { weight: 1, arbitrary: fc.tuple(word, reference).map((parts) => parts.join('')) },
);
const given = fc.dictionary(name, value, { minKeys: 1, noNullPrototype: true });
const command = fc.oneof(
  {
    weight: 8,
    arbitrary: fc.record({
      set: name,
      prefix: fc.constantFrom('', 'hivevar:', 'hiveconf:', 'HIVEVAR:', 'HiveConf:'),
      value,
      word: fc.constantFrom('SET ', 'set\t', 'Set  '),
      equals: fc.constantFrom('=', ' = '),
    }),
  },
  { weight: 1, arbitrary: fc.constant({ reset: true }) },
  {
    weight: 1,
    arbitrary: fc.record({
      switch: fc.constantFrom('hive', 'spark.sql'),
      on: fc.constantFrom(false, false, true),
    }),
  },
);

export const scripts = fc.record({
  hivevars: given,
  hiveconfs: given,
  commands: fc.array(command, { maxLength: 5 }),
  selected: fc.array(reference, { minLength: 1, maxLength: 2 }).map((all) => `<${all.join('|')}>`),
});

export function textOf({ commands, selected }) {
  const lines = commands.map((each) => {
    if (each.reset) return 'RESET';
    if (each.switch) return `SET ${each.switch}.variable.substitute=${each.on}`;
    return `${each.word}${each.prefix}${each.set}${each.equals}${each.value}`;
  });
  return [...lines, `SELECT '${selected}' AS v`].join(';\n');
}

/** `{ value }`, `{ refusal }`, or nothing for a script that leaves a real setting half defined. */
export function outcomeOf({ hivevars, hiveconfs, commands, selected }) {
  const variables = { ...hivevars };
  const lasting = { ...hiveconfs };
  let plain = {};
  let isOn = true;

  const lookUp = (written) => {
    const [, prefix = '', key] = /^(hivevar:|hiveconf:)?(.*)$/i.exec(written);
    const setting = plain[key] ?? lasting[key];
    return prefix.toLowerCase() === 'hiveconf:'
      ? (setting ?? variables[key])
      : (variables[key] ?? setting);
  };
  const expand = (text, depth = 0) => {
    if (!isOn) return text;
    const next = text.replaceAll(/\$\{([^${} ]+)\}/g, (all, inner) => lookUp(inner) ?? all);
    const hasDefined = [...text.matchAll(/\$\{([^${} ]+)\}/g)].some(([, inner]) => lookUp(inner));
    if (!hasDefined) return text;
    if (depth === 40) throw new RangeError('endless');
    return expand(next, depth + 1);
  };
  let isHalfDefined = false;
  const expandSetting = (key, text) => {
    const result = expand(text);
    isHalfDefined ||= key.includes('.') && isOn && result.includes('${');
    return result;
  };
  const expandLasting = () => Object.entries(lasting).forEach((each) => expandSetting(...each));

  try {
    expandLasting();
    for (const each of commands) {
      if (each.switch) isOn = each.on;
      else if (each.reset) {
        [plain, isOn] = [{}, true];
        expandLasting();
      } else if (/hivevar/i.test(each.prefix)) variables[each.set] = expand(each.value);
      else if (each.prefix === '') plain[each.set] = expandSetting(each.set, each.value);
      else {
        lasting[each.set] = expandSetting(each.set, each.value);
        delete plain[each.set];
      }
    }
    const result = expand(selected);
    if (isOn && result.includes('${')) return { refusal: 'undefined' };
    return isHalfDefined ? undefined : { value: result };
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    return { refusal: 'endless' };
  }
}

/** The same form, from a refusal's message. */
export function refusalIn(message) {
  if (!/nothing was run/.test(message)) return { error: message };
  return { refusal: /nested more than 40 deep/.test(message) ? 'endless' : 'undefined' };
}
