import { chmodSync, readdirSync, writeFileSync } from 'node:fs'
import { check, checksFile } from '../../support/checks.js'
import { meetingPoint, online } from '../../support/meeting-point.js'
import { smallProject } from '../../support/project.js'
import t from '../../support/tap.js'
import { openTask } from '../../support/tasks.js'
import { FEWER_USERS } from '../../support/users.js'

for (const user of FEWER_USERS) {
  const test = (title, body) => t.test(`${title}, as ${user.name}`, body)
  const project = smallProject(t, {
    user,
    files: { 'build/old.txt': 'old\n', 'build/deep/kept.txt': 'kept\n', 'stamp.txt': 'old\n' },
  })

  // verifies: scenario.execution.read-only
  test('a check cannot write the machine, and is told where it can write', async (t) => {
    const { json, logs } = check(project, {
      system: 'touch /usr/new',
      home: 'touch "$HOME/new" /tmp/new',
      next: 'find "$HOME" /tmp -name new',
    })
    t.has(logs, { system: /Read-only file system/, home: '', next: '' })
    t.equal(json.error.causes.length, 1)
    t.match(json.error.causes[0].recommendation, '$TMPDIR')
    t.notOk(project.has('../home/new'))
  })

  test('scratch paths start as they are, can be written, and are thrown away', async (t) => {
    project.run(['mkfifo', 'build/pipe'])
    const { logs, statuses } = check(project, {
      existing: {
        sh: 'echo new >> build/old.txt; echo new >> stamp.txt; cat build/old.txt stamp.txt',
        scratch: ['build/', 'stamp.txt'],
      },
      missing: {
        sh: 'echo 1 > out/a/b/f; echo 2 > src/gen/f; cat out/a/b/f src/gen/f src/a.txt',
        scratch: ['out/a/b', 'src/gen'],
      },
      nested: {
        sh: 'echo 1 > build/new/f; echo 2 > build/deep/kept.txt; cat build/new/f build/deep/*',
        scratch: ['build/new', 'build'],
      },
      uninstalled: { sh: 'touch node_modules/.cache/f', scratch: ['node_modules/.cache'] },
      next: 'cat build/old.txt',
      beside: { sh: 'echo changed > src/a.txt', scratch: ['src/gen'] },
    })
    t.has(logs, { existing: 'old\nnew\nold\nnew\n', missing: '1\n2\na\n', nested: '1\n2\n' })
    t.has(statuses, { uninstalled: 'passed', beside: 'passed' })
    t.equal(logs.next, 'old\n')
    t.same(['out', 'src/gen', 'build/new', 'node_modules'].filter(project.has, project), [])
    t.equal(project.status(), '?? .concorde/checks/module.a.json')
    t.same(readdirSync(project.tmp), [])
  })

  test('a file that cannot be read does not keep a check from running', async (t) => {
    writeFileSync(project.path('private.key'), '', { mode: 0 })
    t.teardown(() => project.write({ 'private.key': null }))
    const { statuses } = check(project, { one: 'touch new' })
    t.same(statuses, { one: 'passed' })
  })

  test('the environment is cleared, but for HOME, the scratch folders and env', async (t) => {
    const folders = [
      ...['TMPDIR', 'TMP', 'TEMP', 'XDG_CACHE_HOME', 'npm_config_cache'],
      ...['CONCORDE_CHECK_TMPDIR', 'CONCORDE_CHECK_REPORT_DIR'],
    ]
    const print = ['node', '-p', 'JSON.stringify(process.env)']
    const { logs, statuses } = check(
      project,
      {
        write: folders.map((name) => `touch "\${${name}:?}/file"`).join('; '),
        maven: 'echo "$JAVA_TOOL_OPTIONS" | grep -F "$TMPDIR"; : ./mvnw test',
        fresh: 'ls -A "$TMPDIR"',
        online: { argv: print, network: true, env: { GREETING: 'two words', LANG: 'C' } },
        offline: { argv: print },
      },
      { env: { SECRET_TOKEN: 'dummy', LANG: 'C.UTF-8', no_proxy: 'localhost' }, cwd: 'src' },
    )
    t.has(statuses, { write: 'passed', maven: 'passed' })
    t.equal(logs.fresh, '')
    const env = JSON.parse(logs.online)
    t.has(env, { HOME: project.home, PWD: project.root, GREETING: 'two words', LANG: 'C' })
    t.has(env, { no_proxy: 'localhost', PYTHONDONTWRITEBYTECODE: '1' })
    t.notMatch(logs.online, /SECRET_TOKEN|JAVA_TOOL_OPTIONS/)
    t.notMatch(logs.offline, 'no_proxy')
  })

  test('a check has only a loopback of its own, unless it asks for the network', async (t) => {
    const { visit, arrival } = await meetingPoint(t)
    const own = `node -e 'const server = http.createServer((_, answer) => answer.end()).listen(0, "localhost",
      () => fetch("http://localhost:" + server.address().port).then(() => process.exit()))'`
    project.write(checksFile({ offline: visit, shared: online(visit), own }))
    const { ended } = project.start(['check'])
    for (const response of await arrival()) response.end()
    const { checks } = (await ended).json
    t.match(project.read(checks[0].log), 'ECONNREFUSED')
    t.same(
      checks.map(({ status }) => status),
      ['failed', 'passed', 'passed'],
    )
  })

  test('an input that cannot be listed in full is refused', async (t) => {
    const inputs = { one: { sh: 'true', inputs: ['data'] } }
    project.write({ 'data/closed/file': '' })
    t.teardown(() => project.run(['sh', '-c', 'chmod -R u+rwx data; rm -r data']))
    if (user.name !== 'root') {
      chmodSync(project.path('data/closed'), 0o300)
      t.match(check(project, inputs).json.error, {
        code: 'system_error',
        detail: /module\.a\.json:\d+:\d+: .*cannot be measured in full: EACCES.*data\/closed/,
      })
      chmodSync(project.path('data/closed'), 0o700)
    }
    writeFileSync(Buffer.from(project.path('data/caf\xe9'), 'latin1'), '')
    t.match(check(project, inputs).json.error, { code: 'system_error', detail: 'is not UTF-8' })
  })

  test('a check sees its own worktree and Git, and no other worktree', async (t) => {
    const primary = smallProject(t, { user })
    primary.git('tag', '--annotate', '--message', 'One', 'v1')
    const worktrees = {
      primary,
      inside: openTask(primary, 'inside'),
      sibling: openTask(primary, 'sibling'),
      outside: openTask(primary, 'outside', '--path', '../outside'),
    }
    for (const [name, each] of Object.entries(worktrees))
      each.write({ 'src/a.txt': `I am ${name}` })
    for (const [name, each] of Object.entries(worktrees)) {
      const { logs } = check(each, {
        crawl: `grep -rh --include=a.txt 'I am' ${primary.folder} | sort -u`,
        git: {
          sh: 'git status --short src; git diff --name-only; git describe --dirty',
          scratch: ['out'],
        },
        commit: 'git commit --all --message Sneaked',
        launcher: '.concorde/bin/concorde modules --jq ".result.modules[].id"',
      })
      t.equal(logs.crawl, `I am ${name}\n`)
      t.equal(logs.git, ' M src/a.txt\nsrc/a.txt\nv1-dirty\n')
      t.match(logs.commit, 'Read-only file system')
      t.equal(logs.launcher, 'module.a\n')
    }
  })
}

t.test("a check's variables take effect only inside its sandbox", async (t) => {
  const project = smallProject(t)
  // The loader of any program that gets these writes a file there, if it can.
  const env = { LD_DEBUG: 'libs', LD_DEBUG_OUTPUT: project.path('loader') }
  const { logs } = check(project, { loader: { sh: 'echo "told $LD_DEBUG"', env } })
  t.match(logs.loader, 'told libs')
  t.notMatch(project.status(), 'loader')
})
