import { compile } from './compile.ts';
import type { Language, TemplateScope } from './scope.ts';
import { hasTags, normalizeSource } from './syntax/source.ts';
import { printsUnquoted, type Suspicion } from './unquoted.ts';

export { outlineOf } from './outline.ts';
export type { Language, Suspicion, TemplateScope };

/** Renders Jinja as Airflow does. Even text with no tags loses its last newline, as it does there. */
export async function renderTemplate(
  source: string,
  scope: TemplateScope,
  language: Language,
): Promise<string> {
  if (!hasTags(source)) return normalizeSource(source);
  // Loading a DAG only checks its templates, and should not pay for the interpreter and dates.
  const { render } = await import('./render.ts');
  return render(source, scope, language);
}

/** Throws on a syntax error or an unknown filter or test. */
export function checkTemplate(source: string): void {
  if (hasTags(source)) compile(source);
}

/** Whether the template prints suspect text without a quoting filter. It must be well formed. */
export function hasUnquoted(source: string, language: Language, suspicion: Suspicion): boolean {
  if (language === 'text' || !hasTags(source)) return false;
  return printsUnquoted(compile(source), language, suspicion);
}

/** The same for conf and params, as a DAG file may use them. */
export function hasUnquotedConf(source: string, language: Language): boolean {
  return hasUnquoted(source, language, { of: 'conf', trustsSafe: true });
}
