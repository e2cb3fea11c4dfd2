import { cpSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { CHECKOUT } from '../../support/concorde.js'
import { Project, projectWith } from '../../support/project.js'
import { allRules } from '../../support/rules.js'
import t from '../../support/tap.js'

const ODD = 'src/a, b: 100% [é].js'
const modules = {
  root: { contains: ['a', 'b'], binds: ['.gitignore'] },
  a: { binds: ['src/a/'], text: 'It reads; it writes.' },
  b: { binds: ['src/b/'] },
}
const files = { 'src/a/a.js': '', 'src/b/b.js': '' }
const warned = projectWith(t, { modules, files })
const broken = projectWith(t, { modules, files: { ...files, [ODD]: '' } })
broken.editJson('specs/b/module.md.json', ({ defines }) => defines[0].entries.push('src/gone.js'))
const validate = (project, ...args) => project.concorde(['spec-validation', ...args])
const lineOf = (path, words) =>
  broken
    .read(path)
    .split('\n')
    .findIndex((line) => line.includes(words)) + 1

t.test('warnings fail only a strict run', async (t) => {
  const result = { summary: { errors: 0, warnings: 1 } }
  t.match(validate(warned), { status: 0, json: { status: 'success', result } })
  t.match(validate(warned, '--strict'), { status: 1, json: { status: 'invalid', result } })
})

t.test('findings come sorted by rule, and a target keeps only its own', async (t) => {
  const rulesOf = (...args) => validate(broken, ...args).json.findings.map(({ rule_id }) => rule_id)
  t.strictSame(rulesOf(), ['CHK.binds.exists', 'CHK.binds.unbound', 'CHK.style.semicolon'])
  t.strictSame(rulesOf('module.b'), ['CHK.binds.exists'])
  t.match(validate(broken, 'module.a'), { status: 0, json: { target: 'module.a' } })
  t.match(validate(broken, 'module.c'), { status: 3, json: { error: { code: 'unknown_module' } } })
})

t.test('the source digest follows the Specs, and not the code', async (t) => {
  const project = projectWith(t, { modules, files })
  const digest = () => validate(project).json.result.source_digest
  const first = digest()
  project.write({ 'src/a/a.js': 'changed' })
  t.equal(digest(), first)
  project.write({ 'specs/b/module.md': `${project.read('specs/b/module.md')}\nMore.\n` })
  t.not(digest(), first)
})

t.test('--format text groups by file, and quotes the line above the remedy', async (t) => {
  const { status, stdout } = validate(broken, '--format', 'text')
  const line = lineOf('specs/b/module.md.json', 'src/gone.js')
  t.equal(status, 1)
  t.match(
    stdout,
    /^specs\/a\/module\.md\n {2}\d+.* warning: .*\n {4}\| It reads; it writes\.\n {4}fix: /m,
  )
  t.match(
    stdout,
    new RegExp(`^specs/b/module.md.json\n  ${line}:\\d+ error: .*\n    \\| "src/gone.js"`, 'm'),
  )
  t.match(stdout, /\n2 errors, 1 warning\n$/)
})

t.test('--format sarif gives each result its rule, level and place', async (t) => {
  const { status, json } = validate(broken, '--format', 'sarif')
  const [{ tool, results }] = json.runs
  t.match({ status, version: json.version }, { status: 1, version: '2.1.0' })
  t.strictSame(
    results.map(({ level }) => level),
    ['error', 'error', 'warning'],
  )
  for (const { ruleId, ruleIndex } of results) t.equal(tool.driver.rules[ruleIndex].id, ruleId)
  const [missing, unbound] = results.map(({ locations }) => locations[0].physicalLocation)
  t.equal(missing.region.startLine, lineOf('specs/b/module.md.json', 'src/gone.js'))
  t.equal(unbound.artifactLocation.uri, 'src/a%2C%20b%3A%20100%25%20%5B%C3%A9%5D.js')
})

t.test('--format sarif doubles braces, and describes each rule as GitHub requires', async (t) => {
  t.teardown(() => warned.write({ 'src/{x}.js': null }).commit())
  const [{ tool, results }] = validate(
    warned.write({ 'src/{x}.js': '' }).commit(),
    '--format',
    'sarif',
  ).json.runs
  t.match(results[0].message.text, 'src/{{x}}.js')
  const described = { text: /\w/ }
  t.match(tool.driver.rules[0], { fullDescription: described, help: described })
})

t.test('--format github prints one escaped command for each finding', async (t) => {
  const lines = validate(broken, '--format', 'github').stdout.trimEnd().split('\n')
  t.equal(lines.length, 3)
  t.match(
    lines[0],
    /^::error file=specs\/b\/module\.md\.json,line=\d+,col=\d+,title=CHK\.binds\.exists::.+%0A.+/,
  )
  t.match(lines[1], '::error file=src/a%2C b%3A 100%25 [é].js,')
  t.match(lines[2], /^::warning file=specs\/a\/module\.md,line=/)
})

t.test('CONCORDE-SOURCE-008: an unreadable registry is the one finding', async (t) => {
  const project = projectWith(t, { modules, files }).write({
    '.concorde/specs.json': '{\n  "modules": [,\n',
  })
  const { status, json } = validate(project)
  t.equal(status, 1)
  t.equal(json.findings.length, 1)
  t.match(json.findings[0], {
    rule_id: 'CONCORDE-SOURCE-008',
    source: '.concorde/specs.json',
    line: 2,
  })
  t.match(json.result, { source_digest: null, load_error: { code: 'invalid_registry' } })
})

t.test("--rules works outside a project, and is the Protocol's table", async (t) => {
  const chapter = readFileSync(join(CHECKOUT, 'protocol/checks.md'), 'utf8')
  const listed = [...chapter.matchAll(/^\| `([^`]+)`/gm)].map(([, id]) => id)
  t.strictSame(
    allRules().map(({ rule_id }) => rule_id),
    listed,
  )
  t.equal(new Set(listed).size, listed.length, 'each once')
  const outside = warned.concorde(['spec-validation', '--rules', '--format', 'text'], { cwd: '..' })
  t.match(outside, { status: 0, stdout: /CHK\.node\.id +error: / })
})

t.test('every rule is named by a test, and every fault of the loader is a rule', async (t) => {
  const textOf = (folder) =>
    readdirSync(join(CHECKOUT, folder))
      .map((file) => readFileSync(join(CHECKOUT, folder, file), 'utf8'))
      .join('\n')
  const ids = allRules().map(({ rule_id }) => rule_id)
  const tests = textOf('test/spec/validation') + textOf('test/distribution')
  t.strictSame(
    ids.filter((id) => !tests.includes(id.replace('CHK.', ''))),
    [],
  )
  const faults = [
    ...textOf('lib/spec/load').matchAll(/(?:rule: |attempt\(|fault\()\s*'([\w-]+\.[\w-]+)'/g),
  ]
  t.ok(faults.length > 5)
  t.strictSame(
    faults.map(([, rule]) => `CHK.${rule}`).filter((id) => !ids.includes(id)),
    [],
  )
})

/** A project with a first Spec, over which `overlay` is copied. */
function initialized(t, overlay) {
  const project = new Project(t).write({ 'src/main.js': '' }).install()
  const { stdout } = project.concorde(['init', '--propose', '--name', 'Trial'])
  project.concorde(['init', '--apply', '--proposal', '-'], { input: stdout })
  overlay?.(project)
  return project.commit()
}

t.test('a first Spec has no finding', async (t) => {
  t.strictSame(validate(initialized(t)).json.findings, [])
})

t.test('the templates, used as their README says, have no finding', async (t) => {
  const project = initialized(t, (fresh) => {
    const entries = fresh
      .readJson('specs/project/module.md.json')
      .defines.flatMap((each) => each.entries)
    cpSync(fresh.path('.concorde/protocol/templates/specs'), fresh.path('specs'), {
      recursive: true,
    })
    cpSync(
      fresh.path('.concorde/protocol/templates/specs.json'),
      fresh.path('.concorde/specs.json'),
    )
    fresh.editJson('specs/project/module.md.json', ({ defines }) =>
      Object.assign(defines[0], { entries }),
    )
  })
  t.strictSame(validate(project).json.findings, [])
})

t.test('the example lacks only the test that the demo adds', async (t) => {
  const project = initialized(t, (fresh) => {
    fresh.write({ specs: null, src: null })
    cpSync(join(CHECKOUT, 'share/example/project'), fresh.root, { recursive: true })
  })
  const findings = validate(project).json.findings.map(({ rule_id, subject_id }) => [
    rule_id,
    subject_id,
  ])
  t.strictSame(findings, [['CONCORDE-COVERAGE-001', 'scenario.payments.always-declined']])
})
