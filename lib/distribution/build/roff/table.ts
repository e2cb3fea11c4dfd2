import type { Word } from './inline.ts'

type Row = Word[][]

/** What `man` leaves of 80 columns after its margins. */
const TABLE_WIDTH = 71
const GAP = 2
/** Prose in a narrower column is a word to a line. */
const NARROWEST = 14

/** A table that fits 80 columns, if its longest words allow. */
export function renderTable([head = [], ...body]: Row[]): string[] {
  const widths = columnWidths([head, ...body])
  const layout = widths.map(() => 'l').join(`${GAP} `)
  const lines = (row: Row) => linesOfRow(row, widths)
  return ['.PP', '.TS', 'nokeep;', `${layout}.`, ...lines(head), '_', ...body.flatMap(lines), '.TE']
}

/** Each column starts at its widest cell, and the one that can spare most gives way until all fit. */
function columnWidths(rows: Row[]): number[] {
  const columns = (rows[0] ?? []).map((_, index) => {
    const cells = rows.map((row) => row[index] ?? [])
    const width = Math.max(...cells.map(widthOf))
    const least = Math.max(Math.min(width, NARROWEST), ...cells.flat().map((word) => word.width))
    return { width, least }
  })
  const total = () => columns.reduce((sum, { width }) => sum + GAP + width, -GAP)
  while (total() > TABLE_WIDTH) {
    const [widest] = columns
      .filter(({ width, least }) => width > least)
      .sort((a, b) => b.width - a.width)
    if (!widest) break
    widest.width--
  }
  return columns.map(({ width }) => width)
}

function widthOf(cell: Word[]): number {
  return cell.reduce((sum, { width }) => sum + 1 + width, -1)
}

/** Cells are wrapped here: groff's own text blocks warn and leave gaps where a page would end. */
function linesOfRow(row: Row, widths: number[]): string[] {
  const cells = row.map((cell, index) => wrapCell(cell, widths[index] ?? TABLE_WIDTH))
  const height = Math.max(...cells.map((lines) => lines.length))
  return Array.from({ length: height }, (_, line) =>
    cells.map((lines) => `\\&${joinWords(lines[line] ?? [])}`).join('\t'),
  )
}

function wrapCell(cell: Word[], width: number): Word[][] {
  const lines: Word[][] = []
  for (const word of cell) {
    const line = lines.at(-1)
    if (line && widthOf([...line, word]) <= width) line.push(word)
    else lines.push([word])
  }
  return lines
}

function joinWords(words: Word[]): string {
  return words.map(({ roff }) => roff).join(' ')
}
