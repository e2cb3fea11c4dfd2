import type { Receipt } from '#schemas/receipt'
import developing from '../../../share/guidance/develop.md'
import skillOpening from '../../../share/guidance/skill.md'
import { Refusal } from '../../base/errors/refusal.ts'
import { lineEndOf } from '../../base/json/edit.ts'
import type { Part } from '../../base/parts.ts'
import { composeGuidance } from '../../cli/guidance.ts'
import { type Amendment, appended, closedUp } from './amendment.ts'
import { differOnlyInLayout } from './reformatted.ts'
import { usesMarkdownlint, usesPrettier } from './tool-ignores.ts'

const [START, END] = ['<!-- concorde:start -->', '<!-- concorde:end -->']

/** The main agent's skill, or nothing where no part has anything to tell it. */
export function skillText(parts: Part[], mode: Receipt['mode']): string | undefined {
  const sections = composeGuidance('skill', parts)
  if (sections === '') return undefined
  return [skillOpening, sections, ...(mode === 'develop' ? [developing] : [])].join('\n')
}

/** The file is the user's, so their tools still read it. These comments make them skip our block. */
const EXEMPTIONS = [
  { isUsed: usesMarkdownlint, open: 'markdownlint-disable', close: 'markdownlint-restore' },
  { isUsed: usesPrettier, open: 'prettier-ignore-start', close: 'prettier-ignore-end' },
]

export function claudeMdBlock(root: string, parts: Part[]): Amendment {
  return {
    path: 'CLAUDE.md',
    encoding: 'utf8',
    add(text, path) {
      const lineEnd = lineEndOf(text)
      const exempted = EXEMPTIONS.filter(({ isUsed }) => isUsed(root)).reduceRight(
        (inner, { open, close }) => `<!-- ${open} -->\n\n${inner}\n<!-- ${close} -->\n`,
        `## Concorde\n\n${composeGuidance('block', parts)}`,
      )
      const block = `${START}\n\n${exempted}\n${END}`.replaceAll('\n', lineEnd)
      const around = aroundBlock(text, path)
      if (!around) return appended(text, block + lineEnd, lineEnd)
      return differOnlyInLayout(path, text, around.join(block)) ? text : around.join(block)
    },
    remove(text, path) {
      const around = aroundBlock(text, path)
      return around ? closedUp(around[0], around[1].replace(/^\r?\n/, '')) : text
    },
  }
}

function aroundBlock(text: string, path: string): [string, string] | undefined {
  const [start = -1, another] = placesOf(START, text)
  const [end = -1] = placesOf(END, text)
  if (start < 0 && end < 0) return undefined
  if (start >= 0 && start < end && another === undefined) {
    return [text.slice(0, start), text.slice(end + END.length)]
  }
  throw new Refusal({
    code: 'install_failed',
    detail: `${START} and ${END} do not enclose one block, so it is unclear which lines are yours`,
    remedy: 'Remove what is left of that block, then run the command again.',
    location: { path },
  })
}

/** A marker begins or ends a line. Within a sentence, the user only speaks of it. */
function placesOf(marker: string, text: string): number[] {
  const atEdge = new RegExp(`${marker}(?<=^\\s*${marker})|${marker}(?=\\s*$)`, 'gm')
  return [...text.matchAll(atEdge)].map(({ index }) => index)
}
