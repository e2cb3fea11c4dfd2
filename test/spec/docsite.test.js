import { parse } from 'yaml'
import { apply, propose, shop } from '../support/docsite.js'
import t from '../support/tap.js'

const ROOT = 'specs/shop/module.md'
const WORKFLOW = '.github/workflows/docsite.yml'

const fileOf = ({ result }, path) => result.files.find((file) => file.path === path)
const refusal = ({ status, json }) => [status, json.error?.code]
const findings = (project) =>
  project.concorde(['spec-validation']).json.findings.map(({ rule_id }) => rule_id)

// verifies: scenario.spec.docsite
t.test('a proposal writes nothing, and applied it leaves Specs as valid as before', async (t) => {
  const project = shop(t)
  const before = findings(project)
  const proposal = propose(project, '--title', 'My "shop"', '--github-pages')
  t.equal(proposal.status, 'proposal')
  t.equal(project.status(), '')

  project.write({ 'docsite-proposal.json': proposal })
  const applied = project.concorde(['docsite', '--apply', '--proposal', 'docsite-proposal.json'])
  t.equal(applied.status, 0)
  project.write({ 'docsite-proposal.json': null })
  t.strictSame(project.git('diff', '--name-only').split('\n'), [ROOT, `${ROOT}.json`])
  t.strictSame(project.readJson('docsite/site.json'), { title: 'My "shop"' })

  project.run(['sh', '-c', /To commit this: (.*)/.exec(applied.stderr)[1]])
  t.equal(project.status(), '', 'the printed commit takes all of it')
  t.strictSame(findings(project), before)
  const steps = parse(project.read(WORKFLOW)).jobs.publish.steps.flatMap(({ run }) => run ?? [])
  t.strictSame(steps, ['npm --prefix docsite ci', 'npm --prefix docsite run build'])
  t.notMatch(project.read('docsite/package-lock.json'), /"resolved"/)

  t.match(apply(project, proposal), { status: 0, json: { status: 'unchanged' } })
  t.equal(project.status(), '')
})

t.test('an existing site is never replaced, but can still get the workflow', async (t) => {
  const project = shop(t)
  const proposal = propose(project)
  t.equal(fileOf(proposal, WORKFLOW), undefined)
  apply(project, proposal)
  project.write({ 'docsite/site.json': { title: 'Mine' } }).commit()
  t.strictSame(refusal(apply(project, proposal)), [2, 'already_initialized'])
  t.strictSame(refusal(project.concorde(['docsite', '--propose'])), [2, 'already_initialized'])

  const { artifacts } = apply(project, propose(project, '--github-pages')).json
  t.strictSame(artifacts, [WORKFLOW, `${ROOT}.json`])
  t.notOk(findings(project.commit()).includes('CHK.binds.unbound'))
})

t.test('a site that is made again keeps its settings', async (t) => {
  const project = shop(t).write({ 'docsite/site.json': { title: 'Mine' } })
  const titled = project.concorde(['docsite', '--propose', '--title', 'Other'])
  t.strictSame(refusal(titled), [2, 'already_initialized'])
  t.equal(apply(project, propose(project, '--github-pages')).status, 0)
  t.strictSame(project.readJson('docsite/site.json'), { title: 'Mine' })
  t.ok(project.has('docsite/scripts/main.mjs'))
})

t.test(
  'what a Module binds already is not bound again, and makes an older proposal stale',
  async (t) => {
    const project = shop(t)
    const older = propose(project, '--github-pages')
    project
      .write({ '.github/CODEOWNERS': '* @shop\n' })
      .editJson('specs/ledger/module.md.json', ({ defines }) => defines[0].entries.push('.github/'))
    t.strictSame(refusal(apply(project, older)), [2, 'stale_proposal'])
    t.strictSame(propose(project, '--github-pages').result.binding.entries, [
      'docsite/',
      'docsite/.gitignore',
    ])
  },
)

t.test('a refused proposal writes nothing', async (t) => {
  const project = shop(t)
  const settings = (value) => (proposal) => {
    fileOf(proposal, 'docsite/site.json').content = JSON.stringify({ title: 'Shop', ...value })
  }
  const protocol = { label: 'Protocol', path: '../.concorde/protocol' }
  const cases = [
    ['invalid_proposal', ({ result }) => result.files.push({ path: '../outside', content: '' })],
    ['invalid_proposal', ({ result }) => result.binding.entries.push('src/')],
    ['breaks_specs', ({ result }) => Object.assign(result.binding, { title: 'Project files' })],
    ['spec_in_collection', settings({ userDocs: { path: '../specs/ledger' } })],
    ['spec_in_collection', settings({ customDocs: [{ label: 'All', path: '..' }] })],
    ['invalid_site', settings({ userDocs: { path: '../../home' } })],
    ['invalid_site', settings({ customDocs: [{ ...protocol, id: 'specs' }] })],
    ['invalid_site', settings({ customDocs: [protocol, { ...protocol, label: 'Again' }] })],
    ['invalid_site', settings({ userdocs: {} })],
  ]
  const sound = propose(project)
  for (const [code, edit] of cases) {
    const proposal = structuredClone(sound)
    edit(proposal)
    t.strictSame(refusal(apply(project, proposal)), [3, code])
  }
  t.equal(project.status(), '')
})

t.test('a link in the place of the folder is not written through', async (t) => {
  const project = shop(t)
  const proposal = propose(project)
  project.link('docsite', project.tmp)
  t.match(apply(project, proposal).json.error, {
    code: 'already_initialized',
    location: { path: 'docsite' },
  })
})
