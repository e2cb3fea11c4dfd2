import t from '../../support/tap.js'
import { CHECKS, provedProject, testFile, testOf, values } from '../proved-project.js'
import { judge, propose } from './pull-requests.js'

const project = provedProject(t, ['x', 'y'], CHECKS.report, { 'lib/b.mjs': '' })
await project.invoke('module add', { id: 'module.b', title: 'B', bind: [project.path('lib')] })
project.commit()

/** A pull request that runs a `module` command, and then writes `files`. */
async function proposeAfter(command, input, files = {}) {
  propose(project, {})
  await project.invoke(`module ${command}`, input)
  project.write(files).commit()
}
const RENAME = ['rename', { old: 'module.a', new: 'module.z' }]
const renamedTest = (options) =>
  testFile('x', testOf('x', options).replace('scenario.a.', 'scenario.z.'))

// verifies: scenario.method.gate-rename
t.test('a rename is no lost promise, check or proof, and no wider grant', async (t) => {
  await proposeAfter(...RENAME)
  t.equal(await judge(project, { checks: true }), '')
  t.has((await project.invoke('grant-diff', { base: 'main' })).result, { grants: [], promises: [] })
})

t.test('a rename hides nothing that comes with it', async (t) => {
  await proposeAfter(...RENAME, { ...renamedTest({ expected: 2 }), ...values({ x: 2, y: 1 }) })
  t.equal(await judge(project, { checks: true }), 'gate.proof-lost scenario.z.x')

  await proposeAfter(...RENAME, renamedTest({ declares: '' }))
  const path = 'specs/z/promises.md'
  project.write({ [path]: project.read(path).replace(/answers\n$/, 'may answer\n') })
  await project.invoke('module bind', { id: 'module.z', paths: [project.path('lib')] })
  t.match(
    await judge(project),
    'gate.wider-grant write:module.z, gate.promise-changed scenario.z.y, gate.proof-lost scenario.z.x',
  )
})

t.test('a merge needs approval only for the wider grant', async (t) => {
  await proposeAfter('merge', { id: 'module.a', into: 'module.b' })
  t.equal(await judge(project), 'gate.wider-grant write:module.b')

  await project.invoke('module add', { id: 'module.c', title: 'C' })
  await project.invoke('module merge', { id: 'module.b', into: 'module.c' })
  t.equal(await judge(project), 'gate.wider-grant write:module.c', 'also through a new Module')
})
