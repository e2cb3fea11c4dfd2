import { checksFile } from '../../support/checks.js'
import { Project, projectWith } from '../../support/project.js'
import t from '../../support/tap.js'

const CHECKS = {
  ...checksFile({ 'b.unit': 'true', 'b.full': { sh: 'false', when: 'readiness' } }, 'b'),
  ...checksFile({ 'a.unit': 'true', 'a.lint': 'true' }, 'a'),
  ...checksFile({ 'c.unit': 'true' }, 'c'),
  ...checksFile({ 'd.unit': 'true' }, 'd'),
}
const modules = { a: { uses: ['b'] }, b: { uses: ['c'] }, c: {}, d: {}, e: {} }
const project = projectWith(t, { modules, files: CHECKS })

const idsOf = (checks) => checks.map(({ check_id }) => check_id).join(' ')
const ran = (where, ...flags) => idsOf(where.concorde(['check', ...flags]).json.checks)

t.test('--list shows what would run, by file name and position, and runs nothing', async (t) => {
  const { status, json } = project.concorde(['check', '--list'])
  t.equal(status, 0)
  t.equal(idsOf(json.checks), 'a.unit a.lint b.unit c.unit d.unit')
  t.has(json.checks[0], { module: 'module.a', argv: ['sh', '-ec', 'true'], when: 'always' })
  t.notOk(project.has('.concorde/unbound'))
})

// verifies: scenario.execution.dependents
t.test('--modules adds the Modules that use them, unless --no-dependents', async (t) => {
  t.equal(ran(project, '--modules', 'module.c'), 'a.unit a.lint b.unit c.unit')
  t.equal(ran(project, '--modules', 'module.a'), 'a.unit a.lint')
  t.equal(ran(project, '--modules', 'module.d,module.c', '--no-dependents'), 'c.unit d.unit')
})

t.test('a readiness check runs only with --readiness', async (t) => {
  const args = ['check', '--modules', 'module.b', '--no-dependents']
  const usual = project.concorde(args)
  t.same([usual.status, idsOf(usual.json.skipped)], [0, 'b.full'])
  const full = project.concorde([...args, '--readiness'])
  t.same([full.status, idsOf(full.json.checks), full.json.skipped], [1, 'b.unit b.full', []])
})

t.test('a Module without checks passes, and says that nothing ran', async (t) => {
  const { status, json, stderr } = project.concorde(['check', '--modules', 'module.e'])
  t.same([status, json.checks], [0, []])
  t.match(stderr, 'No check ran')
})

t.test('an unknown Module is refused with the one that was meant', async (t) => {
  const { status, json } = project.concorde(['check', '--modules', 'modul.a'])
  t.equal(status, 1)
  t.match(json.error, { code: 'unknown_module', recommendation: 'module.a' })
})

t.test("without Specs, a checks file's name is its Module", async (t) => {
  const withoutPart = new Project(t).write(CHECKS).install('--parts', 'execution')
  const uninstalled = new Project(t).write(CHECKS)
  for (const each of [withoutPart, uninstalled]) {
    const before = each.status()
    t.equal(ran(each), 'a.unit a.lint b.unit c.unit d.unit')
    t.equal(ran(each, '--modules', 'module.c'), 'c.unit')
    t.equal(each.concorde(['check', '--modules', 'module.e']).json.error.code, 'unknown_module')
    t.equal(each.status(), before)
  }
})
