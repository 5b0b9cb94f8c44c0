/** Where in a script something stands. */
export interface Place {
  /** Counting from 1. */
  line: number;
  /** Set within a file that a `source` command brought in. */
  file?: string | undefined;
}

/** As in `line 3` or `line 3 of common.hql`. */
export function describePlace({ line, file }: Place, word: 'line' | 'Line' = 'line'): string {
  return `${word} ${line}${file === undefined ? '' : ` of ${file}`}`;
}

/** The place of an offset in a statement's text. */
export function placeWithin(start: Place, text: string, offset: number): Place {
  return { ...start, line: start.line + text.slice(0, Math.max(offset, 0)).split('\n').length - 1 };
}

/** A comment that says where the next line comes from. */
export function lineMarker(place: Place): string {
  return `--howdah:${describePlace(place)}\n`;
}

export function readLineMarker(comment: string): Place | undefined {
  const [, line, file] = /^--howdah:line (\d+)(?: of (.+))?$/.exec(comment) ?? [];
  return line === undefined ? undefined : { line: Number(line), ...(file && { file }) };
}
