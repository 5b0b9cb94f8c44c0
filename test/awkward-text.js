import fc from 'fast-check';

/** What Bash, YARN, Spark or a properties file gives a meaning to. */
const PIECES = [
  ...'`$"\'\\{}<>;&|#!*~=:,%@() \t\n\x01\x7fa7é密🐘',
  ...['{{', '}}', '{{PWD}}', '<LOG_DIR>', '<CPS>', '<ADD_OPENS>', '\\\n', '--', '%60'],
  ...['$HOME', '${HOME}', '$(echo ran)', '`echo ran`', '${env:HOME}', '${spark.master}'],
];

export const awkwardText = fc.string({ unit: fc.constantFrom(...PIECES), maxLength: 8 });
