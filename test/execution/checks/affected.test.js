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

t.test('shards part the selected checks by their recorded times', async (t) => {
  const TIMES = '.concorde/check-times.json'
  const shards = (count, ...flags) =>
    Array.from({ length: count }, (_, n) => idsOf('--shard', `${n + 1}/${count}`, ...flags))
  t.same(shards(2), [['checkout', 'payments'], ['ledger']], 'without times, by number')
  project.write({ [TIMES]: { seconds: { checkout: 40, ledger: 50, payments: 100, gone: 9 } } })
  t.same(shards(2), [['payments'], ['checkout', 'ledger']])
  t.same(shards(3, '--only', 'checkout,ledger'), [['ledger'], ['checkout'], []])
  t.same(idsOf('--base', 'main'), [], 'new times select no check')
  t.equal(project.concorde(['check', '--shard', '0/3']).status, 2)

  project.write({ 'src/payments/pay.js': 'bad' })
  project.concorde(['check', '--only', 'ledger,payments', '--record-times'])
  const { ledger, ...others } = project.readJson(TIMES).seconds
  t.not(ledger, 50)
  t.same(others, { checkout: 40, payments: 100 }, 'a failed check keeps its time')

  project.write({ [TIMES]: { seconds: { ledger: 'slow' } } })
  t.match(project.concorde(['check', '--shard', '1/2']), { status: 1, stderr: TIMES })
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
    /^4 1 1 <a> \]\]> & \\u0000 . end/,
  )
  t.match(
    project.concorde(['check', '--format', 'github']).stdout,
    '::error file=.concorde/checks/module.ledger.json',
  )
})
