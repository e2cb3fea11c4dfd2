import { readdirSync, utimesSync } from 'node:fs'
import t from '../../support/tap.js'
import { Agent, ALLOWED, FORBIDDEN, guardedProject, METADATA, TEST } from './guarded.js'

const project = guardedProject(t)
const SHOP = 'src/shop/shop.js'
const PAY = 'src/pay/pay.js'
const NOTHING = { refusal: '', context: '', notice: '' }
const heard = ({ refusal, context, notice }) => ({ refusal, context, notice })

// verifies: scenario.spec.guard-briefing
t.test('the agent hears of its Modules at the start, and when the focus changes', async (t) => {
  project.editJson(METADATA, ({ module, defines }) => {
    module.forbids = [{ kind: 'package', target: 'axios', reason: 'Use fetch.' }]
    const files = defines.find(({ trees }) => trees)
    defines.push({
      ...files,
      id: 'realization.pay.docs',
      trees: ['docs/pay/'],
      patterns: [],
      open: true,
    })
  })
  const agent = new Agent(project)
  const { context } = await agent.hook('start')
  for (const part of [
    'must not import the package axios: "Use fetch."',
    'Its tests and other open files: docs/pay/',
    'Files: test/pay*.js, src/pay/',
    'Open files: docs/\n',
    'May import from: module.ledger',
    'Checks: `npm test`',
    'req.pay.limit: Pay SHALL stop after three attempts.',
    'scenario.pay.retry: A declined card',
  ]) {
    t.ok(context.includes(part), part)
  }
  t.strictSame(await agent.hook('prompt'), NOTHING)

  const promises = Array.from(
    { length: 300 },
    (_, n) => `## req.pay.n${n} — N\n\n${'Long. '.repeat(200)}`,
  )
  project.write({ 'specs/pay/promises.md': promises.join('\n\n') })
  await project.invoke('focus', { names: ['.'] })
  const changed = await agent.hook('prompt')
  t.match(changed.context, /## module.ledger.*concorde promise show module.pay.*## module.shop/s)
  t.ok(changed.context.length <= 7000)
  t.match(changed.notice, /the focus is now module.ledger, module.pay/)
})

// verifies: scenario.spec.guard-import
t.test('only an import that the agent added is reported, also with no focus', async (t) => {
  await project.invoke('focus', { clear: true })
  project.write({
    'src/pay/mine.js': FORBIDDEN,
    '.concorde/drift.json': {
      schema_version: 1,
      imports: [{ from: 'src/pay/old.js', to: SHOP }],
      uses: [],
    },
  })
  const agent = await new Agent(project).start()
  t.strictSame(await agent.write('src/pay/mine.js', ALLOWED + FORBIDDEN), NOTHING, "the user's")
  t.strictSame(await agent.write('src/pay/old.js', FORBIDDEN), NOTHING, 'in the baseline')
  const { context } = await agent.write(PAY, ALLOWED + FORBIDDEN)
  t.match(
    context,
    /src\/pay\/pay.js:2: .*src\/shop\/shop.js of module.shop.*drift.undeclared-import/,
  )
  t.strictSame(await agent.write(PAY, `\n${FORBIDDEN}`), NOTHING, 'it is said once')
  const byShell = await agent.shell('cp src/pay/mine.js src/pay/copy.js; echo >> src/pay/mine.js')
  t.strictSame(byShell.context.match(/^- \S+/gm), ['- src/pay/copy.js:2:'])

  await agent.write('src/pay/copy.js', ALLOWED)
  t.strictSame((await agent.hook('stop')).refusal.match(/^- \S+/gm), ['- src/pay/pay.js:2:'])
})

t.test('an import that turns out to be forbidden later is reported at the stop', async (t) => {
  await project.invoke('focus', { clear: true })
  const early = "import '../shop/later.js'\n"
  project.write({ 'src/pay/mine.js': early })
  const agent = await new Agent(project).start()
  await agent.write('src/pay/mine.js', early + ALLOWED)
  await agent.write(PAY, early)
  await agent.write(PAY, early + ALLOWED)
  await agent.write('src/shop/later.js', 'export {}\n')
  const metadata = project.read(METADATA)
  project.write({ [METADATA]: '{' })
  await agent.write('src/pay/unchecked.js', FORBIDDEN)
  project.write({ [METADATA]: metadata, [PAY]: early + ALLOWED + FORBIDDEN })
  t.strictSame((await agent.hook('stop')).refusal.match(/^- \S+/gm), [
    '- src/pay/pay.js:1:',
    '- src/pay/unchecked.js:1:',
  ])
})

t.test("after a denied command, the user's later edits are still their own", async (t) => {
  const agent = await new Agent(project).start()
  for (const next of [() => agent.shell('true'), () => agent.write(PAY, '1\n')]) {
    await agent.hook('before-shell', { tool_input: { command: 'denied' } })
    await next()
    project.write({ [SHOP]: `${project.read(SHOP)}// mine\n` })
    t.strictSame((await agent.shell('true')).before, NOTHING)
  }
  await agent.hook('before-shell', { agent_id: 'other', tool_input: { command: 'slow' } })
  await agent.shell('true')
  project.write({ 'src/ledger/ledger.js': 'by the slow command\n' })
  t.strictSame((await agent.hook('stop')).refusal.match(/^- \S+/gm), ['- src/ledger/ledger.js'])
})

// verifies: scenario.spec.guard-shell
t.test('what a shell writes outside the focus is reported, and not reverted', async (t) => {
  project.write({ 'src/ledger/draft.js': 'mine\n', 'src/ledger/ledger.js': 'mine\n' })
  const agent = await new Agent(project).start()
  project.write({ 'src/shop/saved.js': 'between two tools\n' })
  const answer = await agent.shell(
    `echo 2 | tee ${SHOP} ${PAY} docs/a.md constructor; mkdir -p out; touch out/a src/ledger/ledger.js; rm src/ledger/draft.js`,
  )
  t.strictSame(answer.context.match(/^- .*/gm).sort(), [
    '- constructor belongs to module.root',
    '- src/ledger/draft.js belongs to module.ledger',
    '- src/shop/shop.js belongs to module.shop',
  ])
  t.match(answer.notice, /wrote outside the focus: .*src\/shop\/shop.js/)
  t.equal(project.read(SHOP), '2\n')
  t.strictSame(heard(await agent.shell(`git checkout ${SHOP}; rm constructor`)), NOTHING, 'undone')
  const discarded = await agent.shell('git checkout src/ledger/ledger.js')
  t.match(discarded.context, /ledger.js belongs/, "the user's work was thrown away")
  t.strictSame((await agent.hook('stop')).refusal.match(/^- \S+/gm), [
    '- src/ledger/draft.js',
    '- src/ledger/ledger.js',
  ])
  t.match(
    (await agent.shell(`echo 3 > ${SHOP}; git commit -qam Hidden`)).context,
    /shop.js belongs/,
  )
})

// verifies: scenario.spec.guard-git
t.test('what Git moves is not blamed on the agent', async (t) => {
  project.git('switch', '--quiet', '--create', 'theirs')
  project.write({
    [SHOP]: 'theirs\n',
    'src/shop/more.js': '',
    [PAY]: FORBIDDEN,
    'test/pay.test.js': null,
  })
  project.commit().git('switch', '--quiet', 'main')
  project.write({ 'src/ledger/ledger.js': 'mine\n', 'src/ledger/new.js': 'mine\n' })
  const agent = await new Agent(project).start()
  for (const command of [
    'git stash -u',
    'git stash apply',
    'git stash -u; git stash pop; git stash drop',
    'git switch theirs',
    'git switch main',
    'git pull --ff-only . theirs',
    'git reset HEAD~',
    `git checkout theirs -- docs; git add ${SHOP} src/ledger; git commit -m Mine`,
    'git commit --amend -m Reworded',
    'git stash -u; git reset --hard HEAD~',
    'git merge --squash theirs',
  ]) {
    t.strictSame(heard(await agent.shell(command)), NOTHING, command)
  }
  t.equal(project.read(SHOP), 'theirs\n')
  t.strictSame(await agent.hook('stop'), NOTHING)
})

// verifies: scenario.spec.guard-stop
t.test('a lost test sends the agent back once, and a moved one does not', async (t) => {
  const agent = await new Agent(project).start()
  await agent.shell('mv test/pay.test.js test/pay-moved.test.js')
  t.strictSame(await agent.hook('stop'), NOTHING)

  await agent.write('test/pay-moved.test.js', TEST.replace('test(', 'test.skip('))
  const skipped = /scenario.pay.retry: its test "retries" in test\/pay-moved.test.js was skipped/
  t.match((await agent.hook('stop')).refusal, skipped)
  await agent.write(PAY, FORBIDDEN)
  t.match(await agent.hook('stop'), { refusal: /^$/, notice: skipped }, 'never twice in a row')
  t.strictSame(await agent.hook('stop'), NOTHING)

  project.write({ 'test/pay-moved.test.js': TEST })
  const next = await new Agent(project).start()
  await next.shell('rm test/pay-moved.test.js')
  t.match((await next.hook('stop')).refusal, /was removed/)
})

// verifies: scenario.spec.guard-shown
t.test('the user sees a shell widen the focus or touch the hooks', async (t) => {
  const agent = await new Agent(project).start()
  const widened = await agent.shell('.concorde/bin/concorde focus --add shop')
  t.match(widened.notice, /the agent's command set the focus to module.pay, module.shop/)
  t.equal(widened.before.notice, '')
  const rebound = await agent.shell(`sed -i 's|"src/pay/"|&, "lib/"|' ${METADATA}`)
  t.match(rebound.notice, /bound lib\/ in specs\/pay\/module.md.json/)

  const using = project.read(METADATA).replace('"module.ledger"', '"module.shop"')
  t.match((await agent.write(METADATA, using)).notice, /changed the allowed imports in specs\/pay/)
  await project.invoke('focus', { names: ['pay'] })
  const byUser = await agent.shell('true')
  t.strictSame(
    [byUser.before.notice, byUser.notice],
    ['Concorde: the focus is now module.pay.', ''],
  )

  const approve = () => project.write({ '.claude/settings.local.json': { permissions: {} } })
  t.equal((await agent.shell('cat .claude/settings.json', approve)).notice, '')
  const off = await agent.shell(`echo '{"disableAllHooks": true}' > .claude/settings.local.json`)
  t.match(off.before.notice, /may switch the guard off/)
  t.match(off.notice, /changed the hooks in .claude\/settings.local.json/)
  for (const command of [
    'concorde uninstall',
    'rm -rf .claude',
    'chmod -x .concorde/bin/concorde',
  ]) {
    t.match(
      (await agent.hook('before-shell', { tool_input: { command } })).notice,
      /switch/,
      command,
    )
  }
})

t.test('two sessions answer only for their own work, and old ones are deleted', async (t) => {
  const [one, other] = [await new Agent(project).start(), await new Agent(project).start()]
  t.strictSame(heard(await one.shell('true', () => other.write(PAY, FORBIDDEN))), NOTHING)
  t.strictSame(await one.hook('stop'), NOTHING)
  t.match((await other.hook('stop')).refusal, /pay.js:1/)

  const parent = project.path('.git/concorde/sessions')
  for (const name of readdirSync(parent)) utimesSync(`${parent}/${name}`, 0, 0)
  await one.hook('prompt')
  await new Agent(project).start()
  t.equal(readdirSync(parent).length, 2)
})
