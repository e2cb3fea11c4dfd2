import { cpSync } from 'node:fs'
import { apply, bytesIn, propose, REPOSITORY, shop, writePages } from '../support/docsite.js'
import { Project } from '../support/project.js'
import { specFiles } from '../support/specs.js'
import t from '../support/tap.js'

const PAYMENT_TESTS = 'test/payments/payments.test.js'
const ROW = /<li class="is-([\w-]+)">.*?<p class="id">(.*?)</g

const project = shop(t, 'method')
apply(project, propose(project))
project.commit()

async function statuses(t) {
  await writePages(t, project)
  const rows = [...project.read('docsite/build/specs/scenarios.html').matchAll(ROW)]
  return Object.fromEntries(rows.map(([, status, id]) => [id, status]))
}

const kindsOf = (found) => [...new Set(Object.values(found))].sort()

// verifies: scenario.spec.docsite-status
t.test(
  'a scenario has the status that prove gave it, for as long as the files are the same',
  async (t) => {
    t.strictSame(kindsOf(await statuses(t)), ['not-run', 'untested'])
    t.notOk(project.has('.concorde/unbound'), 'the build ran no check')

    // No reader of the source can tell that this test is skipped.
    const tests = project
      .read(PAYMENT_TESTS)
      .replace(
        "tried again', async () => {",
        "tried again', async (t) => {\n  if (CHARGE) return t.skip()",
      )
      .replace('/timed out/', '/another error/')
    project.write({ [PAYMENT_TESTS]: tests, 'test/payments/notes.txt': 'Untracked\n' })
    const { scenarios } = project.concorde(['prove']).json
    const proved = Object.fromEntries(scenarios.map(({ id, status }) => [id, status]))
    t.strictSame(kindsOf(proved), ['failed', 'proved', 'skipped', 'untested'])
    t.strictSame(await statuses(t), proved)
    t.notOk(project.read('docsite/build/specs/scenarios.html').includes(project.root))

    project.concorde(['prove', '--shard', '1/3'])
    project.write({ 'docsite/site.json': { title: 'Renamed' } }).commit()
    t.strictSame(
      await statuses(t),
      proved,
      "one shard, a commit and the site's own files change nothing",
    )

    const source = project.read('src/ledger/ledger.js')
    project.git('update-index', '--assume-unchanged', 'src/ledger/ledger.js')
    for (const [path, content, before = null] of [
      ['src/ledger/ledger.js', `${source}// Edited\n`, source],
      ['src/ledger/new.js', ''],
      ['test/payments/notes.txt', null, 'Untracked\n'],
    ]) {
      project.write({ [path]: content })
      t.strictSame(kindsOf(await statuses(t)), ['stale', 'untested'], path)
      for (const page of ['payments/index', 'payments/promises', 'contents'])
        t.notMatch(project.read(`docsite/build/specs/${page}.html`), /class="[^"]*proved/)
      project.write({ [path]: before })
    }
    t.strictSame(await statuses(t), proved)
  },
)

t.test('only a diagram that validation reads and passes is called checked', async (t) => {
  const [entry, promises] = ['specs/ledger/module.md', 'specs/ledger/promises.md']
  const fence = (mark, source) => `\n\`\`\`${mark}\n${source}\n\`\`\`\n`
  const diagrams = [
    ['checked', fence('d2', 'Payments -> Ledger')],
    ['fails validation', fence('d2', 'Nobody')],
    ['fails validation', fence('d2', 'Ledger { Payments }')],
    ['fails validation', fence('d2', 'Ledger.shape: circle')],
    ['fails validation', fence('d2 sketch', 'Ledger')],
    ['illustrative', fence('D2 Illustrative', 'Nobody')],
    ['not checked', `\n<task>${fence('d2', 'Nobody')}`],
  ]
  project.write({
    [entry]: project.read(entry) + diagrams.map(([, text]) => text).join(''),
    [promises]: project.read(promises) + fence('d2', 'Ledger'),
  })
  await writePages(t, project)
  const labels = (page) =>
    project
      .read(`docsite/build/specs/ledger/${page}.html`)
      .match(/(?<=<figcaption><span[^>]*>)[^<]*/g)
  t.strictSame(
    labels('index'),
    diagrams.map(([label]) => label),
  )
  t.strictSame(labels('promises'), ['fails validation'])
})

t.test('no ignored file is published, by an image, a link or a symbolic link', async (t) => {
  project.write({
    'docsite/site.json': { title: 'Shop', userDocs: { path: '../docs' } },
    '.git/info/exclude': 'private*\n',
    ...{ 'docs/private.png': 'MARKER', 'docs/private.md': 'MARKER', 'private/a.svg': 'MARKER' },
    'docs/guide.md':
      '![](private.png) [a](../private/a.svg) <img src="alias.png"> ![](door/a.svg)\n',
  })
  project.link('docs/alias.png', 'private.png').link('docs/door', '../private')
  const { folder, warnings } = await writePages(t, project)
  t.equal(project.run(['grep', '-RlE', 'MARKER|private[./]', folder]).stdout, '')
  t.equal(warnings.filter((text) => /Git ignores/.test(text)).length, 2)
})

t.test("without user documents, the home page is the root Module's entry", async (t) => {
  project.write({ 'docsite/site.json': { title: 'Shop' } })
  await writePages(t, project)
  t.match(project.read('docsite/build/index.html'), 'back end of a small web shop')
  t.notOk(project.has('docsite/build/guide.html'), 'and former pages are gone')
})

/** A project with a site and these Modules, in the folder `below` of its repository. */
function generated(t, modules, below = '.') {
  const top = new Project(t)
  const inner = top.at(top.path(below))
  const manifest = project.read('.concorde/protocol/manifest.json')
  for (const folder of ['.concorde/protocol', 'docsite/scripts'])
    cpSync(project.path(folder), inner.path(folder), { recursive: true })
  inner.write(specFiles({ modules, manifest }))
  return inner.write({ 'docsite/site.json': { title: 'Many', repository: `${REPOSITORY}.git` } })
}

t.test('the links of a project in a subfolder start at the top of the repository', async (t) => {
  const inner = generated(t, { a: { binds: ['src/a #1.js'], trees: ['./'] } }, 'apps/web')
  await writePages(t, inner.write({ 'src/a #1.js': '' }))
  t.strictSame(
    [...new Set(inner.read('docsite/build/index.html').match(/(?<=href=")https:[^"]*/g))],
    ['/src/a%20%231.js', '', '/specs/a/module.md'].map(
      (path) => `${REPOSITORY}/blob/HEAD/apps/web${path}`,
    ),
  )
})

// verifies: scenario.spec.docsite-size
t.test('twice the Modules make twice the site, however wide or deep their tree is', async (t) => {
  const shapes = {
    wide: (keys, index) => (index === 0 ? keys.slice(1) : []),
    deep: (keys, index) => keys.slice(index + 1, index + 2),
  }
  for (const [shape, childrenOf] of Object.entries(shapes)) {
    const sizes = []
    for (const size of [60, 120]) {
      const keys = Array.from({ length: size }, (_, index) => `m${100 + index}`)
      const modules = keys.map((key, index) => [key, { contains: childrenOf(keys, index) }])
      sizes.push(bytesIn((await writePages(t, generated(t, Object.fromEntries(modules)))).folder))
    }
    t.ok(sizes[1] < 2.1 * sizes[0], `${shape}: ${sizes.join(' and ')} bytes`)
  }
})
