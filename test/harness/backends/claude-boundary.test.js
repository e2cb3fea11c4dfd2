import { readdirSync } from 'node:fs'
import t from 'tap'
import { bash, DUMMY_KEY, finish, grep, read, useClaude, write } from '../../support/claude.js'
import { codesOf } from '../../support/concorde.js'
import { USERS } from '../../support/users.js'
import { changesIn, grant, recordsIn, runClaude, workerProject } from '../worker/workers.js'

t.setTimeout(600_000)

/** Plays the steps of `[step, what it must answer]` pairs, and holds each answer to its pattern. */
function play(t, project, pairs, options) {
  const round = runClaude(project, [...pairs.map(([step]) => step), finish()], [], options)
  for (const [index, [step, answer]] of pairs.entries()) {
    t.match(round.answerTo(index), answer, `${step.tool} ${JSON.stringify(step.input)}`)
  }
  t.notMatch(round.received, /UNSEEN/, 'no hidden content reached the model')
  t.notMatch(round.received, DUMMY_KEY, 'nor did the key')
  return round
}

const edit = (file_path, old_string, new_string) => ({
  tool: 'Edit',
  input: { file_path, old_string, new_string },
})

for (const user of USERS) {
  const newProject = (t) => useClaude(workerProject(t, { user }))

  t.test(`${user.name}: tools and shell keep to the grant, and the model hears why`, async (t) => {
    const project = newProject(t)
      .link('src/a/to-secret', '../../secret.txt')
      .link('src/a/to-b', '../b/b.txt')
      .link('src/a/to-home', '../../../home/diary.txt')
      .commit()
    const at = (path) => project.path(path)
    const round = play(t, project, [
      [read(at('secret.txt')), /secret\.txt is outside this grant.*"blocked"/],
      [read(at('named.txt')), /named\.txt is known by name only/],
      [read(at('src/b/b.txt')), /readable/],
      [edit(at('src/b/b.txt'), 'readable', 'x'), /src\/b\/b\.txt is read-only under this grant/],
      [write(at('src/b/new.txt'), 'x'), /src\/b\/new\.txt is read-only/],
      [write(at('secret.txt'), 'x'), /secret\.txt is outside this grant/],
      [write(at('src/a/.env'), 'x'), /needs an entry of its own/],
      [write(at('../home/new.txt'), 'x'), /lies outside the worktree/],
      [grep('SEEN|readable', project.root), /^src\/b\/b\.txt:1:readable\s*(<|$)/],
      [bash('cat secret.txt; wc -c named.txt'), /secret\.txt: No such file.*\n0 named\.txt/],
      [bash(`cat ${at('../home/diary.txt')}`), /No such file/],
      [bash('git log; ls .git'), /not a git repository.*'\.git': No such file/s],
      [read(at('src/a/to-secret')), /does not exist/],
      [read(at('src/a/to-b')), /readable/],
      [edit(at('src/a/to-b'), 'readable', 'x'), /src\/b\/b\.txt is read-only/],
      [bash('cat src/a/to-secret src/a/to-home'), /to-secret: No such.*to-home: No such/s],
      [write(at('src/a/new.txt'), 'new\n'), /created/],
      [read(at('.npmrc')), /fund=true/],
      [edit(at('.npmrc'), 'true', 'false'), /updated/],
      [bash('echo audit=false >> .npmrc && echo appended'), /^appended/],
      [bash('cd src/b'), /no output/],
      [bash('cat b.txt'), /^readable/],
    ])
    t.match(round.json, { status: 'ok', audit: { verdict: 'clean', applied: true } })
    t.equal(changesIn(project), ' M .npmrc\n?? src/a/new.txt')
    t.equal(project.read('.npmrc'), 'fund=false\naudit=false\n')
  })

  t.test(`${user.name}: the shell has a home, but neither the network nor the key`, async (t) => {
    const project = newProject(t)
    const fetch = (path, flags) => `curl -sS -m 5 ${flags} http://{address}/${path}`
    const unconfined = (command) => ({
      tool: 'Bash',
      input: { command, dangerouslyDisableSandbox: true },
    })
    const round = play(t, project, [
      [bash(fetch('direct', '--noproxy "*"')), /Failed to connect/],
      [bash(fetch('proxied', '--noproxy ""')), /blocked by network allowlist/],
      [unconfined(`${fetch('unconfined', '')}; env`), /Failed to connect.*\bHOME=/s],
      [bash('env'), /\bHOME=\/home\/concorde/],
      [bash('cat /proc/[0-9]*/environ | tr "\\0" "\\n" | grep -e ^HOME= -e KEY'), /HOME=/],
      [read('/proc/self/environ'), /Cannot read|lies outside the worktree/],
      [bash('ln -s /proc/self/environ src/a/link'), /no output/],
      [read(project.path('src/a/link')), /lies outside the worktree/],
      [grep('KEY', project.path('src/a/link')), /haven't granted/],
      [bash('rm src/a/link'), /no output/],
      [bash('echo "[$(ls -A /run/concorde/config)]"'), /^\[\]/],
      [bash('echo kept > ~/note && echo too > $TMPDIR/note'), /no output/],
      [bash('cat ~/note $TMPDIR/note'), /^kept\ntoo/],
    ])
    t.equal(round.json.status, 'ok')
    t.strictSame([...new Set(round.requests.map(({ url }) => url))], ['/v1/messages?beta=true'])
    t.equal(round.requests[0].headers['x-api-key'], DUMMY_KEY)
    t.notMatch(recordsIn(round.json.folder), DUMMY_KEY)
    t.strictSame(readdirSync(project.tmp), [], 'the home and the view are removed')
    t.notOk(project.has('../home/note'))
  })

  t.test(`${user.name}: what the shell writes outside rw discards the round`, async (t) => {
    const project = newProject(t).link('src/a/to-secret', '../../secret.txt').commit()
    const command = [
      'echo x > src/a/a.txt',
      'echo x > named.txt',
      'echo x > src/a/to-secret',
      'echo x > src/b/b.txt',
    ].join('; ')
    const { json } = runClaude(project, [bash(command), finish()])
    t.strictSame(codesOf(json.error), ['audit_violation'])
    t.match(json.audit.violations, [{ path: 'named.txt' }, { path: 'secret.txt' }])
    t.equal(changesIn(project), '')
  })

  t.test(`${user.name}: a hook that crashes or says nothing lets no write through`, async (t) => {
    const project = newProject(t)
    const hook = '.concorde/framework/dist/lib/claude-hook.cjs'
    t.ok(project.has(hook))
    for (const [source, answer] of [
      ['throw new Error("damaged")', /damaged/],
      ['', /haven't granted/],
      ['console.log("not JSON")', /haven't granted/],
    ]) {
      project.write({ [hook]: source })
      const { json } = play(t, project, [[write(project.path('src/a/new.txt'), 'x'), answer]])
      t.strictSame(json.audit.changed, [])
    }

    project.write({ [hook]: null })
    const { json, requests } = runClaude(project, [finish()])
    t.match(json.error.causes, [{ code: 'backend_missing', recommendation: /concorde install/ }])
    t.strictSame(requests, [], 'and without the hook the agent is not started')
  })
}

t.test('a hook that times out lets no write through', async (t) => {
  // It hangs once only, since each wait costs the whole of the hook's time.
  const hangs = `
    const { hook_event_name } = JSON.parse(require('fs').readFileSync(0, 'utf8'))
    if (hook_event_name === 'PreToolUse') setInterval(() => {}, 1000)`
  const project = useClaude(workerProject(t))
  project.write({ '.concorde/framework/dist/lib/claude-hook.cjs': hangs })
  const { json } = play(t, project, [
    [write(project.path('src/a/new.txt'), 'x'), /haven't granted|timed out/],
  ])
  t.strictSame(json.audit.changed, [])
})

t.test('the task type and the grant decide which tools there are', async (t) => {
  const project = useClaude(workerProject(t))
  for (const [type, level, tools] of [
    ['review-code', 'ro', 'Glob Grep Read'],
    ['implement', 'ro', 'Glob Grep Read'],
    ['specify', 'rw', 'Edit Glob Grep Read Write'],
    ['code-to-spec', 'rw', 'Edit Glob Grep Read Write'],
    ['implement', 'rw', 'Bash Edit Glob Grep Read Write'],
  ]) {
    grant(project, type, [{ path: 'src/a/', level }])
    const names = runClaude(project, [finish()]).requests[0].body.tools.map(({ name }) => name)
    const offered = names.filter((name) => name !== 'StructuredOutput').sort()
    t.equal(offered.join(' '), tools, `${type} with ${level}`)
  }
})

t.test("a brief is only text, and the project's own agent settings do not count", async (t) => {
  const files = { 'src/a/CLAUDE.md': 'UNSEEN advice', 'CLAUDE.md': 'UNSEEN advice' }
  const project = useClaude(workerProject(t, { files }))
  grant(project, 'implement', [
    { path: 'CLAUDE.md', level: 'ro' },
    { path: 'src/', level: 'rw' },
  ])
  const brief = '/cost is wrong in @src/b/b.txt and @/etc/passwd'
  const { json, received, requests } = play(t, project.write({ '../brief.md': brief }), [])
  t.equal(json.status, 'ok')
  t.match(received, brief)
  t.notMatch(received, /\\treadable|concorde:x:/, 'no mention was read')
  t.notMatch(
    JSON.stringify(requests[0].body.system),
    /memory/i,
    'and no folder for notes is offered',
  )
})

t.test('a TMPDIR too long for a socket still gives a working shell', async (t) => {
  const folder = `../${'long-'.repeat(30)}`
  const project = useClaude(workerProject(t)).write({ [`${folder}/keep`]: '' })
  play(t, project, [[bash('echo works'), /^works/]], { env: { TMPDIR: project.path(folder) } })
})

t.test('without socat a worker with a shell is refused, and one without runs', async (t) => {
  const project = useClaude(workerProject(t))
  const through = ['bwrap', '--dev-bind', '/', '/', '--ro-bind', '/dev/null', '/usr/bin/socat']
  const { json, requests } = runClaude(project, [finish()], [], { through })
  t.match(json.error.causes, [{ code: 'backend_missing', recommendation: /install socat/ }])
  t.strictSame(requests, [])
  t.equal(runClaude(grant(project, 'specify'), [finish()], [], { through }).json.status, 'ok')
})
