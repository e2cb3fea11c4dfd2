import { setTimeout as sleep } from 'node:timers/promises'
import { DISPATCHER } from '../../support/concorde.js'
import t from '../../support/tap.js'
import { Agent, guardedProject, METADATA } from './guarded.js'

const project = guardedProject(t)
const agent = new Agent(project)

/** Through the launcher, where the small program in front of the command answers if it can. */
function askProgram(file_path, { cwd = '.', at = project } = {}) {
  const input = JSON.stringify({ cwd: at.path(cwd), tool_input: { file_path, content: 'x' } })
  const argv = ['guard', '--agent', 'claude', '--event', 'before-edit']
  const { json, stderr } = at.concorde(argv, { cwd, input, env: { CONCORDE_DEBUG: '1' } })
  return {
    refusal: json?.hookSpecificOutput.permissionDecisionReason ?? '',
    ranGit: /git/.test(stderr),
  }
}

/** The stored boundary is trusted only for files that are older than one tick of the clock. */
async function storeBoundary() {
  await sleep(60)
  await agent.hook('prompt')
}

t.test('focus takes ids, files and folders, adds, shows and clears', async (t) => {
  const focus = async (input) => (await project.invoke('focus', input)).result
  const modulesOf = async (...names) => (await focus({ names })).modules.join()
  t.equal(await modulesOf('src/pay'), 'module.pay')
  t.equal(await modulesOf('src/ledger/ledger.js', 'module.pay'), 'module.ledger,module.pay')
  t.equal(await modulesOf('src'), 'module.ledger,module.pay,module.shop')
  project.link('till', 'src/shop')
  t.equal(await modulesOf('till'), 'module.shop')
  const widened = { modules: ['module.pay', 'module.shop'], allow: ['.vscode/'], task: null }
  t.strictSame(await focus({ names: ['pay'], add: true, allow: ['.vscode/'] }), widened)
  t.equal((await project.invoke('focus', { names: ['src/pey'] })).error.code, 'unknown_module')
  t.strictSame(await focus({}), widened, 'a wrong name changes nothing')
  t.equal(await agent.ask('.vscode/tasks.json'), '')

  const shown = project.concorde(['status', '--format', 'text'], { cwd: 'src' }).stdout
  t.match(shown, /^Focus: module.pay, module.shop/m)
  t.strictSame((await focus({ clear: true })).modules, [])
  t.equal((await project.invoke('focus', { allow: ['a'] })).error.code, 'invalid_command')
  for (const path of ['src/shop/shop.js', '.claude/settings.json', '.concorde/config.json']) {
    t.equal(await agent.ask(path), '', `with no focus, ${path} is not refused`)
  }
})

t.test('focus says when a name does not mean what it seems to', async (t) => {
  const focus = (args, cwd) => project.concorde(['focus', ...args], { cwd })
  project.write({ 'src/pay/cards/a.js': '', 'docs/pay/a.md': '' })
  t.match(focus(['src/pay/cards']).stderr, 'concorde module split module.pay src/pay/cards')
  t.match(focus(['docs']).stderr, 'only a part of module.root')
  t.notMatch(focus(['src/pay']).stderr, 'split')
  for (const names of [['src/pya'], ['src.pay']]) {
    t.match((await project.invoke('focus', { names })).error.remediation, 'Did you mean src/pay?')
  }
  t.match(focus(['--allow', 'shop.js'], 'src/shop'), {
    status: 3,
    stderr: 'Write: --allow=src/shop/shop.js',
  })
  t.match(focus(['--allow', 'src/shop/shop.js,new.txt'], 'src/shop').stderr, 'there yet: new.txt')

  project.editJson(METADATA, ({ defines }) => {
    const files = defines.find(({ trees }) => trees)
    files.trees.push('pay/')
    defines.push({
      ...files,
      id: 'realization.pay.docs',
      trees: ['docs/pay/'],
      patterns: [],
      open: true,
    })
  })
  t.match(
    (await project.invoke('focus', { names: ['docs'] })).error.message,
    'open files of several Modules',
  )
  project.editJson('specs/shop/module.md.json', ({ defines }) => {
    defines.find(({ entries }) => entries).entries.push('pay/shop/')
  })
  project.write({ 'pay/shop/a.js': '' })
  t.match(
    focus(['pay']).stderr,
    'module.pay alone. For every Module in the folder, run: concorde focus pay/',
  )
})

// verifies: scenario.spec.guard-refuses
t.test('an edit is judged by the file that it leads to', async (t) => {
  project
    .link('src/pay/shop.js', '../shop/shop.js')
    .link('src/pay/future.js', '../shop/future.js')
    .link('src/pay/books', '../ledger')
    .link('src/shop/pay.js', '../pay/pay.js')
    .link('../alias', 'project')
    .link('../home/.claude/settings.json', '../dotfiles/claude.json')
  const allowed = [
    ...['src/pay/pay.js', 'src/pay/new/.deep.js', 'test/pay2.js', 'docs/new.md', 'src/shop/pay.js'],
    ...['specs/pay/module.md', 'specs/pay/design.md', 'specs/glossary.json', 'out/a.js'],
    ...[
      '.claude/plans/a.md',
      '../tmp/a.js',
      '~/.claude/projects/p/memory/a.md',
      '../alias/src/pay/a',
    ],
  ]
  for (const path of allowed) t.equal(await agent.ask(path), '', path)

  const refused = {
    'src/shop/shop.js':
      /shop.js belongs to module.shop\n.*concorde focus --add module.shop\n.*only this file: concorde focus --add --allow=src\/shop\/shop.js$/,
    'src/pay/../shop/new.js': /module.shop/,
    '../alias/src/shop/shop.js': /module.shop/,
    'src/pay/shop.js': /src\/shop\/shop.js belongs/,
    'src/pay/future.js': /src\/shop\/future.js belongs/,
    'src/pay/books/new.js': /module.ledger/,
    'src/pay/books/../shop/shop.js': /module.shop/,
    'test/shop.test.js': /module.root/,
    'specs/shop/module.md': /is a Spec of module.shop/,
    'src/pay/.claude/settings.json': /configures an agent/,
    '.claude/settings.local.json': /configures an agent.*\n.*--allow=.claude\/settings.local.json/,
    '.concorde/bin/concorde': /Concorde's own/,
    '.concorde/workspace.json': /Concorde's own/,
    '.concorde/drift.json': /Concorde's own/,
    '.git/concorde/focus.json': /switch the guard off/,
    '~/.codex/config.toml': /switch the guard off/,
    '~/dotfiles/claude.json': /switch the guard off/,
    'src/shop/$(a)\n\x1b[2J.js': /^Concorde[^\n]*\n\P{Cc}*no Module\n[^\n]*make it\.$/u,
  }
  for (const [path, reason] of Object.entries(refused)) t.match(await agent.ask(path), reason, path)
  t.match(await new Agent(project, project.path('src/pay')).ask('../shop/shop.js'), /module.shop/)
  t.match(await new Agent(project, project.tmp).ask(project.path('src/shop/a.js')), /module.shop/)
})

t.test('where the file system ignores case, a path is judged as the disk spells it', async (t) => {
  // This is how the guard recognises such a file system.
  project.link('.GIT', '.git')
  t.teardown(() => project.write({ '.GIT': null }))
  t.equal(await agent.ask('SRC/Pay/New.js'), '')
  t.match(await agent.ask('src/SHOP/shop.JS'), /src\/shop\/shop.js belongs to module.shop/)
  t.match(await agent.ask('specs/pay/Module.md.JSON'), /says which files a Module owns/)
})

// verifies: scenario.spec.guard-cannot-widen
t.test('its own metadata may change, but may not bind more', async (t) => {
  const edit = (old_string, new_string) => agent.ask(METADATA, { old_string, new_string })
  const adding = (known, path) => edit(`"${known}"`, `"${known}", "${path}"`)
  t.equal(await edit('"Module pay"', '"Payments"'), '')
  t.equal(await edit('"test/pay*.js"', ''), '')
  t.equal(await adding('specs/pay/promises.md', 'specs/pay/design.md'), '')
  t.equal(await edit('"entries": []', '"entries": ["src/pay/pay.js"]'), '')
  t.match(await adding('src/pay/', 'lib/'), /would rebind lib\//)
  t.match(await edit('"entries": []', '"entries": ["src/shop/shop.js"]'), /would rebind/)
  t.match(await adding('specs/pay/promises.md', 'README.md'), /would rebind README.md/)
  t.match(await edit('"entries": []', '"open": true'), /would rebind/)
  t.match(await edit('"entries": []', '"entries": ['), /valid JSON/)
  t.match(await edit('"entries":  []', '"entries": ["lib/"]'), /not certain/)
  const defines = [{ type: 'realization', trees: ['lib/'] }]
  const content = JSON.stringify({ defines })
  t.match(await agent.ask('specs/pay/design.md.json', { content }), /would rebind/)
  const edits = ['"Payments"', '"x", "glossary": "package.json"'].map((new_string, index) => ({
    old_string: ['"Module pay"', '"Payments"'][index],
    new_string,
  }))
  t.match(await agent.ask(METADATA, { edits }), /would rebind package.json/)
})

// verifies: scenario.spec.guard-broken-spec
t.test('a broken Spec is shown once, frees no file, and can be mended', async (t) => {
  for (const path of [METADATA, 'specs/shop/module.md.json', '.concorde/specs.json']) {
    const content = project.read(path)
    project.write({ [path]: `<<<<<<< ours\n${content}` })
    const other = new Agent(project)
    t.match((await other.hook('start')).notice, new RegExp(`a Spec is broken.*${path}:1`))
    t.equal((await other.hook('prompt')).notice, '')
    t.equal(await other.ask('src/pay/pay.js'), '')
    t.match(await other.ask('src/shop/shop.js'), /module.shop/)
    if (path.startsWith('specs/')) {
      t.match(await other.ask(path, { content: content.replace(/src\/\w+\//, 'lib/') }), /rebind/)
    }
    t.equal((await other.write(path, content)).notice, '')
  }
})

t.test('a focus that has lost its Modules or its file refuses nothing, and says so', async (t) => {
  const other = Object.assign(new Agent(project), { mayFail: true })
  const ask = () => other.hook('before-edit', { tool_input: { file_path: 'src/shop/shop.js' } })
  project.editJson('.git/concorde/focus.json', (focus) => focus.modules.splice(0, 1, 'module.old'))
  t.match(await ask(), {
    refusal: /^$/,
    notice: /no longer have module.old, so no edit is refused/,
  })
  project.write({ '.git/concorde/focus.json': '{' })
  t.match(await ask(), { refusal: /^$/, notice: /guard failed.*concorde focus --clear/ })
})

t.test('an edit is refused even if the record of the session cannot be written', async (t) => {
  project.write({ '.git/concorde/sessions': null }).write({ '.git/concorde/sessions': '' })
  t.teardown(() => project.write({ '.git/concorde/sessions': null }))
  const answer = await agent.hook('before-edit', { tool_input: { file_path: 'src/shop/shop.js' } })
  t.match(answer, { refusal: /module.shop/, notice: /cannot keep its record/ })
})

// verifies: scenario.spec.guard-fresh
t.test('an allowed edit runs no Git, and no answer outlives the Specs or the focus', async (t) => {
  await storeBoundary()
  t.strictSame(askProgram('pay.js', { cwd: 'src/pay' }), { refusal: '', ranGit: false })
  t.match(askProgram('src/shop/shop.js').refusal, /module.shop/)
  t.match(askProgram('.git/concorde/focus.json').refusal, /switch the guard off/)

  project.git('switch', '--quiet', '--create', 'taken')
  project.editJson('specs/shop/module.md.json', ({ defines }) =>
    defines[0].entries.push('src/pay/pay.js'),
  )
  t.match(askProgram('src/pay/pay.js').refusal, /module.shop/, "another Module's Spec took it")
  project.commit().git('switch', '--quiet', 'main')
  await storeBoundary()
  project.git('switch', '--quiet', 'taken')
  t.match(askProgram('src/pay/pay.js').refusal, /module.shop/, 'another branch')
  await storeBoundary()
  await project.invoke('focus', { names: ['ledger'] })
  t.match(askProgram('src/pay/new.js').refusal, /module.pay/, 'another focus')
})

t.test("no answer outlives Git's setting for its hooks", async (t) => {
  await storeBoundary()
  t.equal(askProgram('src/pay/hooks/pre-commit').refusal, '')
  project.git('config', 'core.hooksPath', 'src/pay/hooks')
  t.teardown(() => project.git('config', '--unset', 'core.hooksPath'))
  t.match(askProgram('src/pay/hooks/pre-commit').refusal, /pre-commit/)
})

t.test('among many Specs, a change to a distant one is seen, or its effect reported', async (t) => {
  const names = Array.from({ length: 200 }, (_, number) => `specs/shop/part${number}.md`)
  const metadataOf = (number, entries = []) => ({
    schema_version: 3,
    document: { id: `document.shop.n${number}`, owner: 'module.shop', role: 'implementation' },
    defines: [
      {
        id: `realization.shop.n${number}`,
        type: 'realization',
        title: 'N',
        meaning: '#n',
        entries,
      },
    ],
  })
  project.editJson('specs/shop/module.md.json', ({ module }) => module.owns.push(...names))
  for (const [number, name] of names.entries()) {
    project.write({
      [name]: '# Part\n',
      [`${name}.json`]: metadataOf(number, ['src/shop/shop.js']),
    })
  }
  const take = (path) => project.write({ [`${names[199]}.json`]: metadataOf(199, [path]) })
  await storeBoundary()
  take('src/pay/a.js').git('add', '--all')
  t.match(askProgram('src/pay/a.js').refusal, /module.shop/, 'after Git has run')

  await storeBoundary()
  take('src/pay/b.js')
  await sleep(20)
  project.write({ 'src/pay/b.js': '' })
  await agent.hook('after-edit', { tool_input: { file_path: 'src/pay/b.js' } })
  t.match((await agent.hook('stop')).notice, /edited src\/pay\/b.js, which a changed Spec/)
  t.match(askProgram('src/pay/b.js').refusal, /module.shop/)
})

t.test("a task is its worktree's focus, and a plain worktree borrows the session's", async (t) => {
  const opening = { task: 'books', goal: 'Work', modules: ['module.ledger'] }
  const task = project.at((await project.invoke('task open', opening)).record.worktree)
  const inTask = new Agent(task)
  t.equal(await inTask.ask('src/ledger/ledger.js'), '')
  t.match(
    askProgram('src/pay/pay.js', { at: task }).refusal,
    /amend books --add-modules module.pay/,
  )
  t.match((await task.invoke('focus', { clear: true })).error.remediation, /task amend books/)
  t.equal(await agent.ask(task.path('src/ledger/ledger.js')), '', 'from the primary checkout')

  project.git('worktree', 'add', '--quiet', '--detach', '../other')
  t.equal(await agent.ask('../other/src/pay/pay.js'), '')
  t.match(askProgram('../other/src/shop/shop.js').refusal, /module.shop/)
  t.match(
    await inTask.ask(project.path('../other/src/ledger/a.js')),
    /outside the worktree of the task/,
  )
  t.equal(await new Agent(project.at(project.path('../other'))).ask('src/shop/shop.js'), '')
})

t.test('wrong input blocks no agent', async (t) => {
  const argv = ['guard', '--agent', 'claude', '--event', 'before-edit']
  for (const input of ['', '[1', '{"tool_input": 1}']) {
    const { status, json } = project.concorde(argv, { input })
    t.strictSame([status, Object.keys(json)], [0, ['systemMessage']], input)
  }
  const wrong = project.concorde(['guard', '--agent', 'vim', '--event', 'start'])
  t.strictSame([wrong.status, wrong.stdout], [1, ''])
  const input = '{"tool_input": {"file_path": "a"}}'
  t.equal(project.run([DISPATCHER, ...argv], { cwd: '../tmp', input }).stdout, '', 'outside Git')
})
