import type { Concept } from '#schemas/glossary'
import type { Grant } from '#schemas/grant'
import type { RunResult } from '#schemas/run-result'
import template from '../../share/prompts/context.md'
import { isDirectoryEntry } from '../base/paths.ts'
import { bullets, fencedJson, fill } from './prompt.ts'

/** The part of a brief that every worker gets: its context, its boundary and how to end. */
export function contextOf({ entries, terms }: Grant, inputs: RunResult[]): string {
  const paths = new Set(entries.map(({ path }) => path))
  const readings = [...paths].filter((path) => path.endsWith('.md') && paths.has(`${path}.json`))
  const external = entries.filter(({ path, level }) => level === 'ro' && isDirectoryEntry(path))
  const writable = entries.filter(({ level }) => level === 'rw')
  return fill(template, {
    documents: bullets(readings, 'There are none.'),
    terms: bullets(terms.map(termLine), 'There are none.'),
    external: bullets(
      external.map(({ path }) => path),
      'There is none.',
    ),
    inputs: inputs.map(inputText).join('\n\n') || 'There is none.',
    writable: bullets(
      writable.map(({ path }) => path),
      'Nothing.',
    ),
  })
}

function termLine({ id, title, definition, retired }: Concept): string {
  return `**${title}** (${id}${retired ? ', retired' : ''}): ${definition}`
}

function inputText({ name, run_id, output }: RunResult): string {
  return `The output of \`${name}\` (${run_id}):\n\n${fencedJson(output)}`
}
