import { compile } from './compile.ts';
import { STAND_INS } from './stand-ins.ts';
import { hasTags, normalizeSource } from './syntax/source.ts';
import type { Expression, Statement } from './syntax/tree.ts';

const DATE_NAME = /^((prev|next|yesterday|tomorrow)_)?(ds|ts)(_nodash(_with_tz)?)?$/;
const VALUE_FILTER = /^(int|float|sql_string|ds|ds_nodash|ts|ts_nodash)$/;
const DATE_METHOD = /^(ds_add|ds_format|strftime|isoformat)$/;

function printsValue(value: Expression): boolean {
  if (value.kind === 'name') return DATE_NAME.test(value.name);
  if (value.kind === 'filter') return VALUE_FILTER.test(value.name);
  if (value.kind !== 'call') return false;
  return value.subject.kind === 'attribute' && DATE_METHOD.test(value.subject.name);
}

/** A well-formed template's own text, from all its branches, each line where it was. */
export function outlineOf(source: string): string {
  if (!hasTags(source)) return normalizeSource(source);
  let outline = '';
  let line = 1;
  const addBlocks = (...bodies: Statement[][]): void => {
    for (const body of bodies) {
      outline += STAND_INS.block;
      body.forEach(add);
    }
    outline += STAND_INS.block;
  };
  function add(node: Statement): void {
    if (node.line > line) outline += STAND_INS.block + '\n'.repeat(node.line - line);
    line = Math.max(line, node.line);
    switch (node.kind) {
      case 'text':
        outline += node.text;
        line += node.text.split('\n').length - 1;
        break;
      case 'print':
        outline += printsValue(node.value) ? STAND_INS.value : STAND_INS.code;
        break;
      case 'if':
        return addBlocks(...node.branches.map(([, body]) => body), node.otherwise);
      case 'for':
        return addBlocks(node.body, node.otherwise);
      case 'with':
        return addBlocks(node.body);
      case 'call':
      case 'capture':
        if (!('target' in node && node.target)) outline += STAND_INS.code;
        break;
      case 'do':
      case 'set':
      case 'macro':
    }
  }
  compile(source).forEach(add);
  return outline;
}
