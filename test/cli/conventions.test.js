import { join } from 'node:path'
import { DISPATCHER } from '../support/concorde.js'
import { projectWith } from '../support/project.js'
import t from '../support/tap.js'

const project = projectWith(t, {
  modules: { billing: { binds: ['src/billing/'] }, ledger: { binds: ['src/ledger/'] } },
  files: { 'src/billing/a.js': '', 'src/ledger/b.js': '' },
})
const GRANT = ['grant', '--modules', 'module.billing,module.ledger', '--type', 'test']
const expected = project.concorde(GRANT).stdout

t.test('the result is one line of JSON, and nothing goes to stderr', async (t) => {
  t.match(project.concorde(GRANT), { status: 0, stdout: /^\{.*\}\n$/, stderr: /^$/ })
  t.match(JSON.parse(expected), { schema_version: 3, tool: 'grant', status: 'success' })
})

t.test('a list repeats or splits at commas, and a value may follow "="', async (t) => {
  for (const flags of [
    ['--modules', 'module.ledger', '--modules', 'module.billing', '--type', 'test'],
    ['--type=test', '--modules=module.billing, module.ledger,'],
  ]) {
    t.equal(project.concorde(['grant', ...flags]).stdout, expected)
  }
  t.match(project.concorde(['impact', '-']), { status: 0, stderr: /--paths-from -/ })
  const { paths } = project.concorde(['impact', 'a,b', '007', '--', '--x']).json.result
  t.strictSame(
    paths.map(({ path }) => path),
    ['--x', '007', 'a,b'],
  )
})

t.test('--stdin takes the parameters as one object, and a flag wins over it', async (t) => {
  const input = JSON.stringify({ modules: ['module.billing', 'module.ledger'], type: 'specify' })
  const given = { input: `\ufeff${input}\r\n` }
  t.equal(project.concorde(['grant', '--stdin', '--type', 'test'], given).stdout, expected)
})

t.test('--stdin refuses what is not an object of known parameters', async (t) => {
  for (const [input, stderr] of [
    ['{"files": }', /\(standard input\):1:11: not valid JSON/],
    ['[]', /one JSON object/],
    ['src/a.js\n', /one JSON object.*give - as the FILE/s],
    ['{"file": true}', /Did you mean files\?/],
    ['{"modules": [{}]}', /--modules takes text/],
  ]) {
    t.match(project.concorde(['modules', '--stdin'], { input }), { status: 3, stderr }, input)
  }
})

t.test('a wrong command line says what was meant', async (t) => {
  for (const [args, status, stderr] of [
    [['grnat'], 2, /Did you mean grant\?/],
    [['validate'], 2, /Did you mean spec-validation\?/],
    [['module', 'list'], 2, /Did you mean modules\?/],
    [['run', 'nope'], 2, /one of: code_review, .*understand/],
    [['task', 'create'], 2, /Did you mean task open\? .*concorde task --help/],
    [['task', 'open', '--name', 'x'], 2, /Recommendation: Give TASK without a flag\./],
    [['task', 'open', 'x'], 2, /--goal and --modules are required/],
    [['completion'], 2, /One of: bash/],
    [['init', '--apply', 'p.json'], 3, /"p.json" was not expected.*--proposal FILE/s],
    [['install', '--prats', 'spec'], 2, /Did you mean --parts\?/],
    [['modules', '--no-files'], 3, /the flag --no-files is unknown/],
    [['modules', '--modules', 'biling'], 3, /no Module has the id "biling".*module\.billing/],
    [['modules', '--modules', 'ledger'], 3, /Did you mean module\.ledger\?/],
    [['modules', '--modules', ''], 3, /--modules got an empty value/],
    [['modules', '--modules', '--files'], 3, /--modules needs a value/],
    [['modules', '--files', 'yes'], 3, /the argument "yes" was not expected/],
    [[...GRANT, '--type', 'test'], 3, /--type was given more than once/],
  ]) {
    const result = project.concorde(args)
    t.match(result, { status, stderr, json: { error: { code: String } } }, args.join(' '))
  }
})

t.test('--jq prints strings raw and other values as JSON', async (t) => {
  const { stdout } = project.concorde([...GRANT, '--jq', '.result.modules | .[0], ., " a\\n"'])
  t.equal(stdout, 'module.billing\n["module.billing","module.ledger"]\n a\n\n')
})

// verifies: scenario.cli.filtered-refusal
t.test('--jq never hides a refusal', async (t) => {
  const spec = project.concorde(['modules', '--modules', 'nope', '--jq', '.result'])
  t.match(spec, { status: 3, json: { error: { code: 'unknown_module' } } })
  const other = project.concorde(['install', '--parts', 'nope', '--jq', '.version'])
  t.match(other, { status: 1, json: { error: { code: 'unknown_part' } } })
})

t.test('a filter that fails on the result leaves the result whole', async (t) => {
  const { status, stdout, stderr } = project.concorde([...GRANT, '--jq', '.tool + 1'])
  t.strictSame([status, stdout], [2, expected])
  t.match(stderr, /--jq failed/)
})

t.test('under a limit on virtual memory, --jq names the limit and a way around it', async (t) => {
  const limited = (env) =>
    project.run(['prlimit', '--as=8000000000', DISPATCHER, ...GRANT, '--jq', '.status'], { env })
  const { status, json, stderr } = limited({})
  t.strictSame([status, json.error.code], [3, 'system_error'])
  t.match(stderr, /^concorde grant: --jq could not reserve.*\n.*ulimit -v/)
  const [, NODE_OPTIONS] = /NODE_OPTIONS=([\w-]+)/.exec(stderr)
  if (process.allowedNodeEnvironmentFlags.has('--disable-wasm-trap-handler')) {
    t.equal(limited({ NODE_OPTIONS }).stdout, 'success\n')
  }
})

t.test('a command works from a subfolder, and from anywhere with --root', async (t) => {
  t.equal(project.concorde(GRANT, { cwd: 'src/ledger' }).stdout, expected)
  t.equal(project.concorde([...GRANT, '--root', 'project/src'], { cwd: '..' }).stdout, expected)
  t.equal(project.concorde(['--root', project.root, ...GRANT], { cwd: '..' }).stdout, expected)
})

// verifies: scenario.base.git-dir
t.test(
  "a linked worktree answers from its own files, whatever a hook's GIT_DIR says",
  async (t) => {
    const linked = project.at(join(project.folder, 'linked'))
    project.git('worktree', 'add', '--quiet', linked.root)
    linked.write({ 'src/ledger/b.js': null, 'src/ledger/c.js': '' })
    const args = ['modules', '--files', '--modules', 'module.ledger']
    const { json } = linked.concorde(args, { env: { GIT_DIR: '/nowhere' }, program: DISPATCHER })
    t.strictSame(json.result.modules[0].files, ['src/ledger/c.js'])
  },
)

t.test('outside a repository a command names the remedy', async (t) => {
  const outside = { cwd: '../home' }
  t.match(project.concorde(['modules'], outside), { status: 3, stderr: /git init/ })
  t.match(project.concorde(['install'], outside), { status: 2, stderr: /not_a_repository/ })
  t.match(project.concorde(['modules', '--root', 'gone']), { stderr: /gone does not exist/ })
})

// verifies: scenario.cli.open-pipe
t.test('an open stdin is not waited for', async (t) => {
  for (const args of [GRANT, [...GRANT, '--stdin=false']]) {
    t.equal((await project.start(args).ended).stdout, expected)
  }
})

// verifies: scenario.cli.slow-reader
t.test('a slow reader gets the whole output, and one that leaves is no error', async (t) => {
  const paths = Array.from({ length: 5000 }, (_, index) => `src/ledger/${index}.js`)
  const piped = (reader) =>
    project.run(['bash', '-c', `set -o pipefail; "$0" impact --stdin | ${reader}`, DISPATCHER], {
      input: JSON.stringify({ paths }),
    })
  t.equal(piped('{ sleep 0.6; cat; }').json.result.paths.length, paths.length)
  t.match(piped('head -c 1'), { status: 0, stdout: /^\{$/, stderr: /^$/ })
})

t.test('output that cannot be written is a failure', async (t) => {
  t.equal(project.run(['sh', '-c', '"$0" modules > /dev/full', DISPATCHER]).status, 1)
})
