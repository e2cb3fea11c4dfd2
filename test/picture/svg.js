const CELL = { width: 8.4, height: 20 }
const MARGIN = 16
const COLOURS = { 31: '#ff8791', 32: '#4fd696', 33: '#f5b950', 34: '#a8b1ff', 36: '#6fd3e0' }
const ENTITIES = { '&': '&amp;', '<': '&lt;', '>': '&gt;' }
// biome-ignore lint/suspicious/noControlCharactersInRegex: It reads a terminal's control codes.
const TOKEN = /\x1b\[([\d;]*)m|[^\x1b]+/g

/** Draws what `tmux capture-pane -e` printed. */
export function toSvg(screen, columns) {
  let style = {}
  const rows = screen.split('\n').map((line, row) => {
    let spans = ''
    for (const [token, codes] of line.matchAll(TOKEN)) {
      if (codes === undefined) spans += toSpan(token, style)
      else style = codes.split(';').map(Number).reduce(applyCode, style)
    }
    return `<text x="${MARGIN}" y="${MARGIN + 14 + row * CELL.height}">${spans}</text>`
  })
  const width = Math.ceil(columns * CELL.width) + 2 * MARGIN
  const height = rows.length * CELL.height + 2 * MARGIN
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}" xml:space="preserve">
<title>concorde task run in a terminal</title>
<rect width="100%" height="100%" rx="8" fill="#1b1b1f"/>
<g fill="#dfdfd9" font-family="Menlo, Consolas, 'DejaVu Sans Mono', monospace" font-size="13.9">
${rows.join('\n')}
</g>
</svg>
`
}

function applyCode(style, code) {
  if (code === 0) return {}
  if (code === 1) return { ...style, 'font-weight': 'bold' }
  if (code === 2) return { ...style, 'fill-opacity': 0.65 }
  return code >= 30 && code <= 39 ? { ...style, fill: COLOURS[code] } : style
}

function toSpan(text, style) {
  const attributes = Object.entries(style).map(([name, value]) =>
    value ? ` ${name}="${value}"` : '',
  )
  return `<tspan${attributes.join('')}>${text.replace(/[&<>]/g, (mark) => ENTITIES[mark])}</tspan>`
}
