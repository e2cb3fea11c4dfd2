import { filled, type Word } from './inline.ts'

type Row = Word[][]

/** What `man` leaves of 80 columns after its margins. */
const ROOM = 71
const GAP = 2
/** Prose in a narrower column is a word to a line. */
const NARROWEST = 14

/** A table that fits 80 columns. One that cannot fit becomes a list, with a row to an item. */
export function table([head = [], ...body]: Row[]): string[] {
  const widths = columnWidths([head, ...body])
  if (!widths) return body.flatMap((row) => listItem(head, row))
  const layout = widths.map((width) => `lw(${width}n)`).join(`${GAP} `)
  return ['.PP', '.TS', `${layout}.`, tableRow(head), '_', ...body.map(tableRow), '.TE']
}

/** Each column starts at its widest cell, and the one that can spare most gives way until all fit. */
function columnWidths(rows: Row[]): number[] | undefined {
  const columns = (rows[0] ?? []).map((_, index) => {
    const cells = rows.map((row) => row[index] ?? [])
    const width = Math.max(...cells.map(widthOf))
    const least = Math.max(Math.min(width, NARROWEST), ...cells.flat().map((word) => word.width))
    return { width, least }
  })
  const total = () => columns.reduce((sum, { width }) => sum + GAP + width, -GAP)
  while (total() > ROOM) {
    const [widest] = columns
      .filter(({ width, least }) => width > least)
      .sort((a, b) => b.width - a.width)
    if (!widest) return undefined
    widest.width--
  }
  return columns.map(({ width }) => width)
}

function widthOf(cell: Word[]): number {
  return cell.reduce((sum, { width }) => sum + 1 + width, -1)
}

function tableRow(row: Row): string {
  return row
    .map((cell) => (cell.length ? ['T{', ...filled(cell), 'T}'].join('\n') : '\\&'))
    .join('\t')
}

function listItem([, ...labels]: Row, [first = [], ...cells]: Row): string[] {
  const fields = cells.flatMap((cell, index) => {
    if (cell.length === 0) return []
    const label = (labels[index] ?? []).map(({ roff }) => roff).join(' ')
    return ['.br', ...filled([{ roff: `${label}:`, width: 0 }, ...cell])]
  })
  return ['.PP', ...filled(first), '.RS 4', ...fields.slice(1), '.RE']
}
