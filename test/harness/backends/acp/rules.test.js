/** What the ACP client decides, in process. */
import { symlinkSync } from 'node:fs'
import { importTypeScript } from '../../../support/source.js'
import t from '../../../support/tap.js'
import { workerProject } from '../../../support/workers.js'

const load = (name) => importTypeScript(`lib/harness/backends/acp/client/${name}.ts`)
const [{ findResult }, { describeCall }, { judgeCall }, { Levels, boundaryOf }] = await Promise.all(
  [
    load('find-result'),
    load('hook'),
    load('permission'),
    importTypeScript('lib/base/ownership/levels.ts'),
  ],
)

t.test('the result is the last object with a status, whatever surrounds it', async (t) => {
  const ok = { status: 'ok', summary: 'a "}" and a \\', output: { status: 'inner' } }
  const text = JSON.stringify(ok)
  for (const around of [
    text,
    `Done:\r\n\`\`\`json\r\n${JSON.stringify(ok, null, 2)}\r\n\`\`\`\r\nBye {`,
    `{"status": "failed"} was wrong, so: ${text} with {"other": 1}`,
    `An open {"brace and ${text}`,
  ]) {
    t.strictSame(findResult(around), ok, around)
  }
  for (const none of ['', 'Done.', '{"summary": "x"}', '{status: ok}', '{"'.repeat(100_000)]) {
    t.equal(findResult(none), undefined)
  }
})

t.test('a call is judged by its kind, and by where its paths really lead', async (t) => {
  const project = workerProject(t)
  symlinkSync('/proc/self/environ', project.path('src/a/link'))
  const levels = new Levels(boundaryOf(project.readJson('../grant.json')))
  const judge = (call, hasShell = false) =>
    judgeCall(call, { root: project.root, prefix: '', levels, hasShell })?.reason ?? 'allowed'
  const on = (kind, ...paths) => ({ kind, locations: paths.map((path) => ({ path })) })
  const patch = (...lines) => describeCall('apply_patch', lines.join('\r\n'))
  for (const [call, verdict] of [
    [on('edit', 'src/a/new.txt'), /^allowed/],
    [on('move', 'src/a/a.txt', 'src/b/a.txt'), /^src\/b\/a\.txt is read-only/],
    [on('delete', 'src/a/../b/b.txt'), /^src\/b\/b\.txt is read-only/],
    [{ kind: 'edit', content: [{ type: 'diff', path: '/tmp/x' }] }, /outside the worktree/],
    [on('edit'), /names no file/],
    [on('read', 'named.txt'), /by name only/],
    [on('read', 'src/a/link'), /outside the worktree/],
    [on('search', '/run'), /outside the worktree/],
    [on('search', project.root, '/run/history'), /^allowed/],
    [on('execute'), /no shell/],
    [on('fetch'), /do not get this tool/],
    [{}, /do not get this tool/],
    [patch('*** Add File: src/a/a b.txt', '+*** Add File: src/b/x'), /^allowed/],
    [patch('*** Update File: src/a/a.txt', '*** Move to: src/b/x', ''), /^src\/b\/x is read-only/],
  ]) {
    t.match(judge(call), verdict, JSON.stringify(call))
  }
  t.equal(judge(on('execute'), true), 'allowed')
})

t.test('without a shell, only commands that read are left', async (t) => {
  const reads = (command) => describeCall('Bash', command).kind === 'read'
  const reading = [
    "sed -n '1,200p' src/a.js && sed -n '1,5p;10,20p' b.js",
    "nl -ba a.js | sed -n '10,40p'",
    'rg -n "foo\\(|bar" src 2>/dev/null | head -20',
    "find . -name '*.js' | sort; ls -la",
    "cat 'app/(shop)/page.tsx' app/\\(shop\\)/x",
    "grep -rn 'a; b > $(c)' .",
  ]
  const running = [
    ...['npm test', 'cat a; node b', 'cat a\nnode b', 'ls & node b', 'X=1 cat a', './cat a'],
    ...['cat $(node b)', 'cat "`node b`"', 'cat <(node b)', 'echo x > a', 'sort -o a b'],
    ...[
      "find . '-exec' node {} +",
      'find . -delete',
      'rg --pre=node x',
      "sed -n '1e node' a",
      'sed -n 1p -i a',
    ],
  ]
  t.strictSame(reading.filter(reads), reading)
  t.strictSame(running.filter(reads), [])
})
