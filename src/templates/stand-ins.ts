/** What stands for each kind of tag in a template's outline. */
export const STAND_INS = {
  /** Prints a date, a number or quoted text. */
  value: '_howdah_value_',
  /** May print anything, even several statements. */
  code: '_howdah_code_',
  /** Prints nothing, but decides what is printed. It counts as space. */
  block: '\uFEFF',
};
