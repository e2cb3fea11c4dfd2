import { projectWith } from '../support/project.js'
import { scenarios } from '../support/specs.js'
import t from '../support/tap.js'

const MARK = 'verifies: scenario.a'
const DECORATOR = '@verifies("scenario.a")'

/** For each file: its lines, and what it declares for scenario.a as `line name`, or `line !`. */
const CASES = {
  'functions.py': [
    [
      DECORATOR,
      'def test_one(): pass',
      '@pytest.mark.parametrize("x", [")", 2])',
      '@spec.marks.verifies(  # why',
      "    'scenario.b',",
      '    r"scenario.a",',
      ')',
      '@slow',
      'async def test_été(x): pass',
      `# ${MARK}`,
      '@slow',
      'def test_three(): pass',
    ],
    ['1 test_one', '4 test_été', '10 test_three'],
  ],
  'classes.py': [
    [
      'class TestA(Base):',
      '\tdef helper(self):',
      '\t\ttext = """',
      'at the margin"""',
      '# at the margin',
      `\t\t${DECORATOR}`,
      '\t\tdef nested(): pass',
      '\tclass TestB:',
      `\t\t${DECORATOR}`,
      '\t\tdef test_inner(self): pass',
      `\t${DECORATOR}`,
      '\tdef test_outer(self): pass',
      DECORATOR,
      'class TestC: pass',
    ],
    ['9 TestA.TestB.test_inner', '11 TestA.test_outer', '13 TestC'],
  ],
  'shown.py': [
    [
      `'''It is \\''' "quoted"`,
      DECORATOR,
      `# ${MARK}`,
      "def test_shown(): '''",
      `# ${DECORATOR}`,
      `x = a \\`,
      `  @verifies("scenario.a")  # ${MARK}`,
      '@not_verifies("scenario.a")',
      'def test_plain(): pass',
    ],
    [],
  ],
  'malformed.py': [
    [
      '@verifies',
      '@verifies()',
      '@verifies(ID)',
      '@verifies(f"scenario.{x}")',
      '@verifies("scenario.a" "scenario.b")',
      '@verifies(id="scenario.a")',
      '@verifies("req.a")',
      'def test_one():',
      `    # ${MARK}`,
      '    assert True',
      'def test_two(): pass',
    ],
    ['1 !', '2 !', '3 !', '4 !', '5 !', '6 !', '7 !', '9 !'],
  ],
  'half_written.py': [['x = ("open', 'def a(): pass', DECORATOR, 'def b(): pass'], ['3 b']],
  'forms.ts': [
    [
      `// ${MARK}`,
      "describe('it\\'s a group', () => {",
      '  //verifies:scenario.b scenario.a,scenario.a',
      "  it.each<Row<number>>([[1, ')']])(",
      '    "row %s", () => {})',
      `  // ${MARK}`,
      "  const fits = /[`']/.test('x') && pattern?.test(text)",
      '  test.beforeEach(() => {})',
      '  await t.test(`member`, async () => {})',
      '  // Verifies : scenario.a',
      // biome-ignore lint/suspicious/noTemplateCurlyInString: this is the text of a test file
      '  test.only.each`a ${1}`("table", () => {})',
      `  // ${MARK}`,
      '  test(titles[0], () => {})',
      '})',
    ],
    ["1 it's a group", '3 row %s', '6 member', '10 table', '12 titles[0]'],
  ],
  'view.tsx': [
    ["const a = <T,>(x: T) => <p>don't</p>", `// ${MARK}`, "it('renders', () => {})"],
    ['2 renders'],
  ],
  'shown.mjs': [
    [
      // biome-ignore lint/suspicious/noTemplateCurlyInString: this is the text of a test file
      'const text = `${`}`}',
      `// ${MARK}`,
      '` /*',
      `// ${MARK}`,
      `*/ run() // ${MARK}`,
      '// verifies: that user.name is set in this scenario.',
      '// Verifies:',
      "test('plain', () => {})",
    ],
    [],
  ],
  'malformed.js': [
    ['// verifies:', '// verifies: req.a', `// ${MARK} and more`, "it('x')", `// ${MARK}`, 'x()'],
    ['1 !', '2 !', '3 !', '5 !'],
  ],
  'blocks.js': [
    [
      `// ${MARK}.`,
      "it('stop')",
      `/* ${MARK} */`,
      "it('block')",
      '/**',
      ' * Verifies: that scenario.a is quick.',
      ` * ${MARK}.`,
      ' */',
      "it('documented')",
      `/* ${MARK} and more */`,
      "it('wrong')",
    ],
    ['1 stop', '3 block', '7 documented', '10 !'],
  ],
  'Block.java': [[`/** ${MARK} **/`, '@Test void sums() {'], ['1 sums']],
  'block.php': [['/**', ` * ${MARK}`, ' */', 'function testSums() {'], ['2 testSums']],
  'a_test.go': [[`// ${MARK}`, 'func (s *Suite) TestSum(t *testing.T) {'], ['1 TestSum']],
  'a.rs': [[`// ${MARK}`, '#[test]', '', 'async fn sums() {'], ['1 sums']],
  'A.java': [[`// ${MARK}`, '@DisplayName("x")', 'void sums() throws E {'], ['1 sums']],
  'a.cc': [[`// ${MARK}`, 'TEST(Billing, Sums) {'], ['1 Billing, Sums']],
  'a_spec.rb': [[`  # ${MARK}`, "  it 'adds up' do"], ['1 adds up']],
  'a.bats': [
    [`# ${MARK}`, '@test "adds up" {', `# ${MARK}`],
    ['1 adds up', '3 !'],
  ],
  'a.sql': [[`-- ${MARK}`, 'SELECT 1;'], ['1 SELECT 1;']],
  'README.md': [['```js', `// ${MARK}`, "test('shown')", '```', '# verifies:'], []],
  'nul.js': [[`// ${MARK}`, "test('splits', () => split('\0'))"], ['1 splits']],
  'UPPER.PY': [[`# ${MARK}`, 'import os'], ['1 !']],
  'a.bin': [['\0', `// ${MARK}`, 'x'], []],
}

const project = projectWith(t, {
  modules: { a: { binds: ['src/'], documents: { promises: scenarios('a', 'b') } } },
  files: { 'src/empty.js': '', 'unbound.js': `// ${MARK}\ntest('unbound')` },
})

function declared() {
  const [{ tests }] = project.concorde(['coverage']).json.result.scenarios
  const malformed = project
    .concorde(['spec-validation'])
    .json.findings.filter(({ rule_id }) => rule_id === 'CONCORDE-COVERAGE-003')
    .map(({ source, line }) => ({ path: source, line, name: '!' }))
  const all = [...tests, ...malformed]
  return (file) =>
    all.filter(({ path }) => path === file).map(({ line, name }) => `${line} ${name}`)
}

for (const [saved, save] of Object.entries({
  cleanly: (lines) => `${lines.join('\n')}\n`,
  'with a BOM, CRLF and no last line end': (lines) => `\ufeff${lines.join('\r\n')}`,
})) {
  t.test(`declarations are read from files saved ${saved}`, async (t) => {
    for (const [name, [lines]] of Object.entries(CASES)) {
      project.write({ [`src/${name}`]: save(lines) })
    }
    const found = declared()
    for (const [name, [, wanted]] of Object.entries(CASES)) {
      t.strictSame(found(`src/${name}`), wanted, name)
    }
    t.strictSame(found('unbound.js'), [])
  })
}

t.test('a declaration in UTF-16 is an error, and is not passed over', async (t) => {
  project.write({ 'src/wide.ts': Buffer.from(`\ufeff// ${MARK}\ntest('a')`, 'utf16le') })
  t.strictSame(declared()('src/wide.ts'), ['1 !'])
  project.write({ 'src/wide.ts': null })
})

// verifies: scenario.spec.skipped-test
t.test('a test that is always skipped covers nothing', async (t) => {
  const mark = '// verifies: scenario.b'
  const coverageWith = (text) => {
    project.write({ 'src/forms.ts': text, 'src/functions.py': '' })
    return project.concorde(['coverage']).json.result.scenarios[1]
  }
  t.has(coverageWith(`${mark}\ntest.skipIf(isSlow)('b', run)`), { status: 'covered' })
  const group = (second) =>
    `${mark}\ndescribe('b', () => { xit('one', run); ${second}('two', run) })`
  t.has(coverageWith(group('it')), { status: 'covered' })
  const { status, tests } = coverageWith(group('it.skip'))
  t.equal(status, 'uncovered')
  t.strictSame(tests, [{ path: 'src/forms.ts', line: 1, name: 'b', skipped: true }])
  t.match(
    project.concorde(['coverage', '--format', 'text']).stdout,
    /forms.ts:1 {2}b {2}\(always skipped/,
  )
})

t.test('a file is read whatever its encoding or its strings, up to 4 MiB', async (t) => {
  const filler = 'x'.repeat(4 * 2 ** 20 - 100)
  project.write({
    'src/latin.js': Buffer.from(`// é\n// ${MARK}\ntest('latin')`, 'latin1'),
    'src/long.js': `'${filler}'\n// ${MARK}\ntest('long')`,
    'src/long.py': `"${filler}"\n# ${MARK}\ndef long(): pass`,
    'src/doc.py': `"""${filler}"""\n# ${MARK}\ndef doc(): pass`,
    'src/huge.js': `// ${MARK}\ntest('huge')\n${filler}${filler}`,
  })
  const found = declared()
  const files = ['latin.js', 'long.js', 'long.py', 'doc.py', 'huge.js']
  t.strictSame(
    files.flatMap((name) => found(`src/${name}`)),
    ['2 latin', '2 long', '2 long', '2 doc'],
  )
})
