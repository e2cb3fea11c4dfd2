import { type Found, shifted } from './found.ts'
import { scanScript } from './script.ts'

const FENCE = /^[\s>]*(?:[-*] |\d+\. )?(`{3,}|~{3,})(.*)/
const DECLARATION = /^(?:import|export)[ {*'"]/

/** In MDX, code is a paragraph that starts with `import` or `export` at the margin, outside code blocks. */
export function scanMdx(text: string): Found[] {
  const blocks: { start: number; end: number }[] = []
  let fence = ''
  let isInCode = false
  let startsParagraph = true
  let start = 0
  for (const line of text.split('\n')) {
    const end = start + line.length
    const [, marks = '', info = ''] = FENCE.exec(line) ?? []
    const isBlank = line.trim() === ''
    const open = blocks.at(-1)
    if (fence) fence = marks.startsWith(fence) && info.trim() === '' ? '' : fence
    else if (isInCode && open && !isBlank) open.end = end
    else if (marks && !info.includes('`')) fence = marks
    else {
      isInCode = startsParagraph && DECLARATION.test(line)
      if (isInCode) blocks.push({ start, end })
    }
    startsParagraph = isBlank || marks !== '' || /^(?:---|#)/.test(line)
    start = end + 1
  }
  return blocks.flatMap(({ start, end }) =>
    shifted(scanScript(text.slice(start, end), { jsx: true, jsdoc: false }), start),
  )
}
