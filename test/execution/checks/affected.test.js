import { checksFile } from '../../support/checks.js'
import { gatedProject } from '../../support/gated.js'
import t from '../../support/tap.js'

const project = gatedProject(t)
const listed = (...flags) => project.concorde(['check', '--list', ...flags]).json
const idsOf = (...flags) => listed(...flags).checks.map(({ check_id }) => check_id)

t.test('--base and --modules add up, and --no-dependents leaves only their own', async (t) => {
  t.same(idsOf('--base', 'main'), [])
  project.write({ 'src/payments/pay.js': '' })
  t.same(idsOf('--base', 'main'), ['checkout', 'payments'])
  const both = ['--base', 'main', '--modules', 'module.ledger']
  t.same(idsOf(...both), ['checkout', 'ledger', 'payments'])
  t.same(idsOf(...both, '--no-dependents'), ['ledger', 'payments'])
})

t.test('shards part the checks, and a new check moves no other', async (t) => {
  const many = (length) =>
    checksFile(Object.fromEntries(Array.from({ length }, (_, n) => [`c${n}`, 'true'])), 'shop')
  const shards = () => ['1/3', '2/3', '3/3'].map((shard) => idsOf('--shard', shard))
  const before = project.write(many(20)) && shards()
  t.same(before.flat().sort(), idsOf().sort())
  t.ok(before.every(({ length }) => length > 2))
  project.write(many(21))
  t.same(
    shards().map((ids) => ids.filter((id) => id !== 'c20')),
    before,
  )
  t.equal(project.concorde(['check', '--shard', '0/3']).status, 2)
})

t.test('each job of the matrix runs its one check', async (t) => {
  const [job] = listed('--modules', 'module.ledger').matrix.include
  t.has(project.concorde(['check', '--only', job.check]).json.checks, {
    length: 1,
    0: { module: job.module },
  })
  t.match(project.concorde(['check', '--only', 'legder']).stderr, 'Did you mean ledger?')
})

t.test('a JUnit report is XML whatever a log holds', async (t) => {
  const noisy = 'printf "\\033[31m<a> ]]> & \\000 \\377 end"; exit 3'
  project.write(checksFile({ noisy, later: { sh: 'true', when: 'readiness' } }, 'ledger'))
  const { status, stdout } = project.concorde([
    'check',
    '--junit',
    '../out/junit.xml',
    '--format',
    'text',
  ])
  t.match({ status, stdout }, { status: 1, stdout: /failed +noisy.*skipped +later.*status 3/s })
  const read = `import xml.etree.ElementTree as x
suite = x.parse('../out/junit.xml').find('testsuite')
print(*map(suite.get, ['tests', 'failures', 'skipped']), suite.find('*[@name="noisy"]/failure').text)`
  t.match(
    project.run(['python3', '-c', read], { env: { PYTHONUTF8: '1' } }).stdout,
    /^4 1 1 <a> \]\]> & . . end/,
  )
  t.match(
    project.concorde(['check', '--format', 'github']).stdout,
    '::error file=.concorde/checks/module.ledger.json',
  )
})
