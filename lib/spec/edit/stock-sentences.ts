/** The sentences that Concorde writes into an entry. Any other text is an author's, and is never deleted. */
import { singleSpaced } from '../../base/text/text.ts'

export const STOCK = {
  purpose: 'The purpose of this Module is not written down yet, so it makes no promise.',
  rootPurpose:
    'This is the root Module of the project. Its purpose is not written down yet, so it makes no promise.',
  files:
    'This Module binds the files that its metadata lists. What they do is not written down yet.',
  listedFiles:
    'This Module binds the files that existed when its Spec was created. Each stays here until a child Module takes it over.',
  otherFiles: 'This Module owns every file that no other Module owns, new ones too.',
  openFiles:
    'These files belong to this Module. They are open, so a task on any Module may change them.',
  openTests:
    'These tests belong to this Module. They are open, so a task on any Module may change them.',
  openDocumentation: 'This documentation is open, so a task on any Module may change it.',
}

/** The words before and after the link to the other Module. */
export const STOCK_RELATIONS = {
  uses: ['This Module uses ', '. What it needs from there is not written down yet.'],
  contains: ['This Module contains ', '. Its part in the whole is not written down yet.'],
} as const

export const STOCK_HEADINGS = {
  purpose: 'Purpose',
  uses: 'Uses',
  files: 'Files',
  contains: 'Child Modules',
}

export type StockSentence = keyof typeof STOCK | keyof typeof STOCK_RELATIONS

const ANCHOR = /^<a id="[^"]*"><\/a>/
const ONE_LINK = /^\[(?:[^\\[\]]|\\.)*\]\((?:[^\s\\()]|\\.)*\)$/
/** `promise add` drops this from the purpose. */
const NO_PROMISE = /(?:, so it makes no promise)?\.$/

/** Which stock sentence a paragraph is, if it is one. A formatter may have wrapped it. */
export function identifyStockSentence(paragraph: string): StockSentence | undefined {
  const text = singleSpaced(paragraph.replace(ANCHOR, ''))
  const plain = Object.entries(STOCK).find(
    ([, sentence]) => sentence.replace(NO_PROMISE, '') === text.replace(NO_PROMISE, ''),
  )
  const relation = Object.entries(STOCK_RELATIONS).find(
    ([, [start, end]]) =>
      text.startsWith(start) &&
      text.endsWith(end) &&
      ONE_LINK.test(text.slice(start.length, -end.length)),
  )
  return (plain ?? relation)?.[0] as StockSentence | undefined
}
