import type { Receipt } from '#schemas/receipt'
import developing from '../../../share/guidance/develop.md'
import skillOpening from '../../../share/guidance/skill.md'
import { Refusal } from '../../base/errors/refusal.ts'
import { lineEndOf } from '../../base/json/edit.ts'
import type { Part } from '../../base/parts.ts'
import { composeGuidance } from '../../cli/guidance.ts'
import { differOnlyInLayout } from './reformatted.ts'
import { usesMarkdownlint, usesPrettier } from './tool-ignores.ts'
import { appendBlock, joinAroundRemovedBlock, type UserFileEdit } from './user-files.ts'

const [START, END] = ['<!-- concorde:start -->', '<!-- concorde:end -->']

/** The main agent's skill, or undefined if no installed part has a section in it. */
export function composeSkill(parts: Part[], mode: Receipt['mode']): string | undefined {
  const sections = composeGuidance('skill', parts)
  if (sections === '') return undefined
  return [skillOpening, sections, ...(mode === 'develop' ? [developing] : [])].join('\n')
}

/** The file is the user's, so their tools still read it. These comments make them skip our block. */
const TOOL_OFF_COMMENTS = [
  { isUsed: usesMarkdownlint, open: 'markdownlint-disable', close: 'markdownlint-restore' },
  { isUsed: usesPrettier, open: 'prettier-ignore-start', close: 'prettier-ignore-end' },
]

/** Concorde's block in a file of instructions for agents, such as CLAUDE.md. */
export function createGuidanceEdit(root: string, path: string, guidance: string): UserFileEdit {
  return {
    path,
    encoding: 'utf8',
    add(text, path) {
      const lineEnd = lineEndOf(text)
      const exempted = TOOL_OFF_COMMENTS.filter(({ isUsed }) => isUsed(root)).reduceRight(
        (inner, { open, close }) => `<!-- ${open} -->\n\n${inner}\n<!-- ${close} -->\n`,
        `## Concorde\n\n${guidance}`,
      )
      const block = `${START}\n\n${exempted}\n${END}`.replaceAll('\n', lineEnd)
      const around = splitAroundBlock(text, path)
      if (!around) return appendBlock(text, block + lineEnd, lineEnd)
      return differOnlyInLayout(path, text, around.join(block)) ? text : around.join(block)
    },
    remove(text, path) {
      const around = splitAroundBlock(text, path)
      return around ? joinAroundRemovedBlock(around[0], around[1].replace(/^\r?\n/, '')) : text
    },
  }
}

function splitAroundBlock(text: string, path: string): [string, string] | undefined {
  const [start = -1, another] = findMarkerOffsets(START, text)
  const [end = -1] = findMarkerOffsets(END, text)
  if (start < 0 && end < 0) return undefined
  if (start >= 0 && start < end && another === undefined) {
    return [text.slice(0, start), text.slice(end + END.length)]
  }
  throw new Refusal({
    code: 'install_failed',
    detail: `${START} and ${END} do not enclose one block, so it is unclear which lines are Concorde's`,
    remedy: 'Remove the markers and the lines that Concorde wrote, then run the command again.',
    location: { path },
  })
}

/** A marker counts only at the start or end of a line. In the middle of one, the user is quoting it. */
function findMarkerOffsets(marker: string, text: string): number[] {
  const atEdge = new RegExp(`${marker}(?<=^\\s*${marker})|${marker}(?=\\s*$)`, 'gm')
  return [...text.matchAll(atEdge)].map(({ index }) => index)
}
