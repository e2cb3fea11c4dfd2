/** Runs the commands of a Markdown page as they stand there. */
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import MarkdownIt from 'markdown-it'
import { CHECKOUT } from './concorde.js'

const SEPARATOR = '\x1e'
/** In a `console` block, a command is a line that starts with `$ `, and the indented ones that carry it on. */
const PROMPT = /^\$ (.*(?:(?<=[\\|,])\n .*)*)\n/m

/**
 * The steps of some pages, in order. A `sh` block is one step that must succeed. Each command of a
 * `console` block is one, with the `output` that the page shows for it.
 */
export function stepsOf(...pages) {
  return pages
    .flatMap((page) => new MarkdownIt().parse(readFileSync(join(CHECKOUT, page), 'utf8'), {}))
    .flatMap(({ info, content }) => {
      if (info === 'sh') return { command: content }
      return info === 'console' ? transcript(content) : []
    })
}

function transcript(block) {
  const [, ...pieces] = block.split(PROMPT)
  return pieces.flatMap((command, index) =>
    index % 2 === 0 ? { command, output: pieces[index + 1] } : [],
  )
}

/** One shell for all the steps, so that a `cd`, an `export` or `$?` carries over. */
export function scriptOf(steps) {
  const lines = steps.map(({ command, output }) =>
    output === undefined
      ? `set -e; {\n${command}\n} >&2; ended $?; set +e`
      : `{\n${command}\n} 2>&1; ended $?`,
  )
  const ended = `ended() { printf '${SEPARATOR}'; return $1; }`
  return ['set -o pipefail', ended, ...lines].join('\n')
}

/** Holds what the script printed to what the pages show, where `…` stands for any text within a line. */
export function assertSteps(t, steps, { stdout, stderr }) {
  const outputs = stdout.split(SEPARATOR).slice(0, -1)
  const stopped = steps[outputs.length]?.command
  t.equal(stopped, undefined, 'every step succeeds', { stderr: stderr.slice(-3000) })
  for (const [index, printed] of outputs.entries()) {
    const { command, output = '' } = steps[index]
    const pattern = output.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&').replaceAll('…', '.*')
    t.equal(new RegExp(`^${pattern}$`).test(printed) ? output : printed, output, command)
  }
}
