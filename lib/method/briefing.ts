import type { Concept } from '#schemas/glossary'
import type { Grant } from '#schemas/grant'
import type { RunResult } from '#schemas/run-result'
import context from '../../share/prompts/method/common/context.md'
import ending from '../../share/prompts/method/common/ending.md'
import readOnly from '../../share/prompts/method/common/read-only.md'
import specGap from '../../share/prompts/method/common/spec-gap.md'
import writing from '../../share/prompts/method/common/writing.md'
import { writablePaths } from '../base/levels.ts'
import { count } from '../base/text.ts'
import type { Run } from '../execution/runs/run.ts'
import { bullets, fencedJson, fill } from './prompt.ts'

/** What any prompt may use: the five kinds of context, the boundary, the Spec-gap rule, how to end. */
export function commonWords(
  { binding, inputs }: Run,
  grant: Grant,
  conventions: string,
): Record<string, string> {
  const writable = writablePaths(grant).map((each) => writableLine(each, grant))
  return {
    modules: grant.modules.join(', '),
    task: binding?.goal ?? 'There is no task. You examine the last commit of the project.',
    context: contextOf(grant, inputs, conventions),
    boundary: writable.length > 0 ? fill(writing, { writable: bullets(writable, '') }) : readOnly,
    spec_gap: specGap,
    ending,
  }
}

function writableLine(
  { kind, path, open }: ReturnType<typeof writablePaths>[number],
  grant: Grant,
): string {
  if (path === grant.glossary) return `${path}, but only your Modules' entries`
  const remarks = [
    kind === 'pattern' && 'every file that matches, new ones too',
    kind === 'tree' && 'every file below it that no other Module owns, new ones and dotfiles too',
    open && 'shared with other tasks, so change only what your goal needs',
  ].filter(Boolean)
  return remarks.length > 0 ? `${path} (${remarks.join('; ')})` : path
}

/** The Spec documents that a grant lets be read. */
export function readingsIn({ entries }: Grant): string[] {
  const paths = new Set(entries.flatMap(({ path, level }) => (level === 'names' ? [] : path)))
  return [...paths].filter((path) => path.endsWith('.md') && paths.has(`${path}.json`))
}

function contextOf(grant: Grant, inputs: RunResult[], conventions: string): string {
  const { terms, externals = [] } = grant
  return fill(context, {
    documents: bullets(readingsIn(grant), 'There are none.'),
    terms: bullets(terms.map(termLine), 'There are none.'),
    external: bullets(externals, 'There is none.'),
    code: codeWords(grant),
    conventions,
    inputs: inputs.map(inputText).join('\n\n') || 'There is none.',
  })
}

/** A list of the names would drown the brief in a large project, and the worker can list them itself. */
function codeWords({ entries }: Grant): string {
  const named = entries.filter(({ level }) => level === 'names').length
  if (named === 0) return 'You may read all of the code that is there.'
  return `You know the code by name only: its ${count(named, 'file')} can be listed, but appear empty. Draw no conclusion from that.`
}

function termLine({ id, title, definition, retired }: Concept): string {
  return `**${title}** (${id}${retired ? ', retired' : ''}): ${definition}`
}

function inputText({ name, run_id, output }: RunResult): string {
  return `The output of \`${name}\` (${run_id}):\n\n${fencedJson(output)}`
}
