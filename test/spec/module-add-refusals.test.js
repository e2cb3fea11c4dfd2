import { chmodSync } from 'node:fs'
import { codesOf, SYSTEM_PATH } from '../support/concorde.js'
import { Project, projectWith } from '../support/project.js'
import t from '../support/tap.js'
import { emptyFiles, external, restore } from './grants.js'

const project = projectWith(t, {
  parts: ['spec'],
  concepts: { invoice: 'shop' },
  modules: {
    shop: { contains: ['ledger'], binds: ['.gitignore', 'app/'], includes: [external('vendor/')] },
    ledger: { binds: ['src/ledger/'] },
  },
  files: {
    ...emptyFiles(['app/a.js', 'app/b.js', 'src/ledger/b.js', 'vendor/v.js', 'out/o.js']),
    '.gitignore': 'out/\n',
  },
})
project.link('linked', 'app').commit()
t.afterEach(() => restore(project))

const LOCK = '.concorde/locks/specs.lock'
const named = (id, title = 'New') => ['module', 'add', id, '--title', title]
const NEW = named('module.new')

function refuses(t, args, code, stderr = /./) {
  const before = project.status()
  const result = project.concorde(args)
  t.match(result, { status: 3, json: { error: { code } }, stderr }, args.slice(2).join(' '))
  t.equal(project.status(), before, 'and writes nothing')
  return result.json.error
}

t.test('a bad or taken id or title, or an unknown Module, is refused', async (t) => {
  for (const row of [
    [named('module.New'), 'invalid_id'],
    [named('../new'), 'invalid_id'],
    [named('req.new'), 'invalid_id'],
    [named(`a${'-a'.repeat(90)}!`), 'invalid_id'],
    [named('module.ledger'), 'id_taken', /specs\/ledger\/module\.md\.json:\d+/],
    [named('ledger'), 'id_taken', /document\.ledger\.module/],
    [named('module.out'), 'path_ignored', /!\/specs\/out\//],
    [named('module.new', ' '), 'invalid_command'],
    [named('module.new', 'a\x1b[1m'), 'invalid_title'],
    [named('module.new', 'module-LEDGER'), 'title_taken', /module\.ledger/],
    [[...NEW, 'words'], 'invalid_command', /Quote a value/],
    [[...NEW, '--parent', 'module.shp'], 'unknown_module', /Did you mean module\.shop/],
    [[...NEW, '--uses', 'module.new'], 'unknown_module'],
  ]) {
    refuses(t, ...row)
  }
})

t.test('a path that no Module can take is refused', async (t) => {
  for (const [path, ...expected] of [
    ['gone.js', 'invalid_path', /does not exist/],
    ['app/*.js', 'invalid_path', /no wildcard/],
    ['app/a.js,app/b.js', 'invalid_path', /not commas/],
    ['app/a.js/', 'invalid_path', /is a file/],
    ['linked', 'invalid_path', /symbolic link/],
    ['linked/a.js', 'invalid_path', /symbolic link/],
    ['.concorde/bin', 'invalid_path'],
    ['../home', 'outside_root'],
    ['specs', 'binds_spec', /holds specs\/shop\/module\.md/],
    ['specs/glossary.json', 'binds_spec'],
    ['.gitignore', 'binds_installed'],
    ['vendor/v.js', 'binds_external'],
    ['out', 'path_ignored'],
    ['src', 'path_owned', /only files that module\.ledger binds.*\n.*: src\/ledger\//],
  ]) {
    refuses(t, [...NEW, '--bind', 'app/b.js', path], ...expected)
  }
})

t.test("nothing in the stub's place is overwritten", async (t) => {
  project.write({ 'specs/new/module.md': 'Mine.\n' }).link('specs/other', 'shop')
  refuses(t, NEW, 'path_in_use', /specs\/new\/module\.md/)
  refuses(t, named('module.other'), 'path_in_use', /specs\/other: /)
})

t.test('several roots need --parent, and broken or missing Specs are named', async (t) => {
  project.editJson('specs/shop/module.md.json', ({ module }) => module.contains.pop())
  refuses(t, NEW, 'parent_needed', /module\.shop, module\.ledger/)
  project.write({ 'specs/ledger/module.md.json': '{' })
  refuses(t, NEW, 'specs_unloadable', /specs\/ledger\/module\.md\.json:1/)
  t.match(new Project(t).concorde(NEW).json.error, { code: 'not_initialized' })
})

t.test('a lock that is held refuses the edit, and one whose holder is gone does not', async (t) => {
  project.write({ [LOCK]: '' })
  const held = project.concorde(NEW, { through: ['flock', project.path(LOCK)] })
  t.equal(held.json.error.code, 'specs_busy')
  t.equal(project.concorde(NEW).status, 0)
})

/** Runs the command with a Git that first runs `script`, once, while the command is under way. */
function meanwhile(script) {
  const once = `if mkdir "$TMPDIR/once-$PPID" 2>/dev/null; then ${script}; fi`
  project.write({ '../tools/git': `#!/bin/sh\n${once}\nPATH=${SYSTEM_PATH} exec git "$@"\n` })
  chmodSync(project.path('../tools/git'), 0o755)
  return project.concorde(NEW, { env: { PATH: `${project.path('../tools')}:${SYSTEM_PATH}` } })
}

t.test("an editor's save during the command is not lost", async (t) => {
  const { json } = meanwhile(`echo >> ${project.path('.concorde/specs.json')}`)
  t.match(json.error, { code: 'specs_changed' })
  t.equal(project.status(), ' M .concorde/specs.json')
})

t.test('an interrupted command leaves no lock and no change', async (t) => {
  t.match(meanwhile('kill -TERM $PPID'), { status: null })
  t.equal(project.status(), '')
})

t.test('a change that adds an error is refused, and an earlier error is not', async (t) => {
  const clash = refuses(t, named('module.new', 'Term invoice'), 'breaks_specs')
  t.strictSame(codesOf(clash), ['breaks_specs', 'contrasts_required'])

  project.editJson('specs/ledger/module.md.json', ({ relations }) =>
    relations.push({
      type: 'relates',
      source: 'realization.ledger.code',
      verb: 'books',
      target: 'concept.invoice',
    }),
  )
  const takeAll = [...NEW, '--parent', 'module.ledger', '--bind', 'src/ledger']
  t.equal(
    project.concorde([...takeAll, '--dry-run']).status,
    0,
    'a relation moves with its realization',
  )

  project.editJson('specs/shop/module.md.json', ({ defines }) => defines[0].entries.push('gone.js'))
  t.equal(project.concorde(['spec-validation']).status, 1)
  t.equal(project.concorde([...NEW, '--bind', 'app/a.js']).status, 0)
})
