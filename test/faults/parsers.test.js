import { CHECKOUT } from '../support/concorde.js'
import { ParserThread } from '../support/fuzz/thread.js'
import { smallProject } from '../support/project.js'
import t from '../support/tap.js'

const long = (piece) => piece.repeat(200_000 / piece.length)

/** Each of these is quadratic for a careless parser, or leads one to throw. */
const HARD = {
  'imports in Python': [long('import '), long('import_module(')],
  'imports in JavaScript': [long("from 'a' "), `/// <reference${long(' ')}`],
  "discovery's go.mod": [long('\n'), `require (${long('\n')})`],
  "discovery's package.json": [long('e'), '*a'.repeat(4000)].map((glob) =>
    JSON.stringify({ workspaces: [glob] }),
  ),
  "the docsite's Markdown and HTML": [
    long('# a\n'),
    long('<script>\n'),
    long('<task>\n\n'),
    long('<b>a</b>'),
    `<p ${long('a ')}></p>`,
    `<p ${long('a=')}></p>`,
    `<p a${long('"')}></p>`,
    `<p></p>${long('<!--')}`,
  ],
  "a session's call": [`--junit ${long('a/')}`],
  'a place that a worker cites': [long(':1 ('), `${long('.md#')} a`],
  arguments: [`--modules${long(' ')}`],
  "discovery's pnpm-workspace.yaml": [`packages:${long('\n')}${long('}')}`],
  "a command's output": [
    `{"status": "ok", "summary": "a", "output": {"a": ${long('[')}${long(']')}}}`,
  ],
  'CLAUDE.md': [long(' ')],
  "Claude Code's output": [
    '\n'.repeat(1_000_000),
    '{"type": "assistant"}',
    '{"type": "result", "is_error": true, "errors": 1}',
  ],
  "pi's output": [
    '\n'.repeat(1_000_000),
    '{"type": "message_end"}',
    '{"type": "message_end", "message": {"role": "assistant", "usage": {"input": "1"}}}',
  ],
}

for (const [name, texts] of Object.entries(HARD)) {
  t.test(`${name}: hard inputs are answered or refused, in time`, async (t) => {
    const thread = new ParserThread(name, CHECKOUT)
    t.teardown(() => thread.end())
    for (const text of texts)
      await t.resolves(thread.parse(text), JSON.stringify(text.slice(0, 40)))
  })
}

t.test('drift leaves out a tsconfig.json that is nested too deep, with a note', async (t) => {
  const files = { 'src/a.ts': "import 'b'\n", 'src/tsconfig.json': long('[') }
  t.match(smallProject(t, { files }).concorde(['drift']).stdout, 'nested too deep')
})
