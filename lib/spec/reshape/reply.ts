import type { ModuleReshaped } from '#schemas/module-reshaped'
import { count } from '../../base/text/text.ts'
import { findingsText } from '../../cli/findings/text.ts'
import { commitHint } from '../../cli/text/commit-hint.ts'
import { asText, section, table, wantsText } from '../../cli/text/layout.ts'
import type { Answer } from '../command.ts'
import type { Reshaped } from './reshape.ts'

const MOST_LINES = 20

/** `subject` says what was done, as the subject of a commit. */
export function replyWith(
  root: string,
  { result, findings, toCommit }: Reshaped<unknown>,
  subject: string,
  format: string | undefined,
): Answer {
  const isText = wantsText(format)
  const warnings = findings.length > 0 ? `\n${findingsText(root, findings)}` : ''
  const hint = result.written ? [commitHint(root, toCommit, subject)] : []
  return {
    target: result.id,
    status: toCommit.length > 0 ? 'success' : 'unchanged',
    result,
    findings,
    artifacts: result.written ? toCommit : [],
    text: isText ? asText(describeChanges(result, toCommit.length > 0)) + warnings : undefined,
    message: [...(isText ? [] : result.notes), ...hint].join('\n'),
  }
}

function describeChanges(result: ModuleReshaped, hasChanges: boolean): string[] {
  const { added_modules, owners, uses, ids, files, notes, written } = result
  if (!hasChanges) return ['There is nothing to change.', ...notes]
  const lines = [
    ...section('Modules', [
      ...added_modules.map((id) => `${id} is new`),
      ...owners.map(
        ({ from, to, files }) =>
          `${to} takes ${count(files, 'file')}${from ? ` from ${from}` : ''}`,
      ),
      ...uses.added.map(({ from, to }) => `${from} now uses ${to}`),
      ...uses.removed.map(({ from, to }) => `${from} no longer uses ${to}`),
    ]),
    ...section(
      'Ids',
      shortened(table(ids.map(({ from, to }) => [from, to ? `is now ${to}` : 'is removed']))),
    ),
    ...section(
      'Files',
      shortened(
        table([
          ...files.created.map((path) => ['new', path]),
          ...files.moved.map(({ from, to }) => ['moved', `${from} -> ${to}`]),
          ...files.removed.map((path) => ['removed', path]),
          ...files.edited.map((path) => ['edited', path]),
        ]),
      ),
    ),
    ...section('Notes', notes),
    ...(written ? [] : ['', 'Nothing was written, because of --dry-run.']),
  ]
  return lines.slice(1)
}

function shortened(lines: string[]): string[] {
  if (lines.length <= MOST_LINES) return lines
  return [
    ...lines.slice(0, MOST_LINES),
    `and ${lines.length - MOST_LINES} more, which --format json lists`,
  ]
}
