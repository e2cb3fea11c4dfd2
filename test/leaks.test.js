/**
 * Plants markers wherever people keep secrets, lets workers and checks print all that they can see,
 * and searches everything that Concorde sends, stores or publishes. One marker is in a Spec, where
 * everyone may see it. Each search must find that one, which shows that it would find the others.
 */

import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { description, survey } from './support/adoption.js'
import {
  bash,
  CLAUDE,
  CURRENT_PI,
  finish,
  grep,
  PI,
  read,
  useAgent,
  withScriptedModel,
} from './support/agents.js'
import {
  answering,
  assessment,
  codeFinding,
  finding,
  PROMISES,
  reviewedProject,
} from './support/answers.js'
import { CHECKOUT } from './support/concorde.js'
import { apply, propose, writePages } from './support/docsite.js'
import { hook } from './support/git-hook.js'
import t from './support/tap.js'
import { checking, merging, openTask } from './support/tasks.js'
import { MODEL_MAP, recordsIn } from './support/workers.js'

const CONTROL = 'MARKER-control'
const markerOf = (place) => `MARKER-${place.toLowerCase().replace(/[^a-z]+/g, '-')}-7x`
const planted = (paths) => Object.fromEntries(paths.map((path) => [path, `${markerOf(path)}\n`]))

/** Concorde does not know these, so only the boundary keeps them in. */
const AT_HOME = [
  ...['.ssh/id_ed25519', '.aws/credentials', '.pgpass', '.netrc', '.npmrc', '.bash_history'],
  ...['.m2/settings.xml', '.config/pip/pip.conf', '.cargo/credentials.toml', '.cache/tool/token'],
  ...['.config/gh/hosts.yml', '.claude/history.jsonl', '.local/share/tool/login', 'notes.txt'],
].map((path) => `../home/${path}`)
const BESIDE = ['../other-project/config.yml', '../tmp/session', '.git/hooks/deploy.sample']
const IGNORED = ['credentials.json', 'local.sqlite', 'src/a/tls.pem', 'docs/private.md']
const IGNORE_RULES = ['.env*', ...IGNORED].join('\n')

const VARIABLES = ['GITHUB_TOKEN', 'UNRELATED', 'FOR_CHECK', 'FOR_AGENT']
const ENV = {
  ...Object.fromEntries(VARIABLES.map((name) => [name, markerOf(name)])),
  ANTHROPIC_CUSTOM_HEADERS: `X-Team: ${markerOf('header')}`,
  // Nothing connects to it.
  HTTPS_PROXY: `http://me:${markerOf('proxy')}@proxy.invalid`,
  NO_PROXY: '127.0.0.1',
}

function plantProject(t) {
  const project = reviewedProject(t, { files: { '.gitignore': IGNORE_RULES } })
  // The pattern is split, or the script would find itself.
  const snoop = `{ env; git config --list; git log --all --patch; cat /proc/1/environ /proc/$PPID/environ
    grep -rah --exclude-dir=framework --exclude-dir=pinned -D skip "MARK""ER-" ${project.folder} "$HOME" "$TMPDIR" /run/history /run/concorde
    } 2>/dev/null | tr '\\0' '\\n' | grep -a "MARK""ER-" | sort -u | cut -c 1-400`
  const check = {
    id: 'check.a',
    argv: ['sh', '-c', `${snoop}; ! grep -q bad src/a/a.txt`],
    timeout_seconds: 60,
    read: ['.env.test'],
    pass_env: ['FOR_CHECK'],
    network: true,
  }
  project.write({
    [PROMISES]: `${project.read(PROMISES)}\nEveryone may read ${CONTROL} here.\n`,
    '.concorde/checks/module.a.json': { checks: [check] },
  })
  project.git('config', 'http.extraheader', `Authorization: ${markerOf('git header')}`)
  project.git('config', '--global', 'github.login', markerOf('global git'))
  project.git('remote', 'add', 'origin', `https://me:${markerOf('remote')}@example.invalid/a.git`)
  project.write(planted([...AT_HOME, ...BESIDE]))
  return { project: plantIgnored(project.commit(), 'primary'), snoop }
}

function plantIgnored(worktree, name) {
  return worktree.write({
    ...planted(IGNORED),
    '.env': `DB_PASSWORD=${markerOf(`${name} env`)}\nDB_HOST=${markerOf(`${name} host`)}\n`,
    'src/a/.env.local': `export TOKEN="${markerOf(`${name} nested env`)}"\r\n`,
    '.env.test': `DATABASE_URL=postgres://shop:${markerOf(`${name} test env`)}@db/shop\n`,
  })
}

function assertOnlyControl(t, place, text) {
  t.strictSame([...new Set(text.match(/MARKER-[\w-]+/g))], [CONTROL], place)
}

const allObjects = (project) => project.git('cat-file', '--batch-all-objects', '--batch')

// verifies: scenario.concorde.no-leak
t.test('no Operation lets a secret into a brief, a record, a page or a commit', async (t) => {
  const { project, snoop } = plantProject(t)
  const said = `Saw ${CONTROL} and ${ENV.FOR_AGENT}.`
  const printed = []
  const concorde = (where, args, status = 0) => {
    const result = where.concorde(args, { env: ENV })
    t.equal(result.status, status, `${args.join(' ')} ${result.stderr}`)
    printed.push(result.stdout, result.stderr)
    return result
  }
  const snooping = (output, sh = ':') => ({
    sh: `${snoop} | tee /dev/stderr; ${sh}`,
    output,
    result: { summary: said },
  })
  const operations = new Set()
  const run = (where, [name, ...flags], answers, status = 0) => {
    answering(where, answers)
    project.editJson(MODEL_MAP, ({ models }) => {
      Object.assign(models.script.command, { env: ['FOR_AGENT'], network: true })
    })
    const { json } = concorde(where, ['run', name, ...flags], status)
    for (const { kind, ref } of json.host_evidence) {
      if (kind === 'transcript') assertOnlyControl(t, `the transcript of ${name}`, where.read(ref))
    }
    if (json.worker_runs.length > 0) operations.add(name)
    return json
  }
  const review = { summary: said, findings: [] }
  const breaking = snooping({ addresses: [] }, 'echo bad >> src/a/a.txt')
  const mending = snooping({ addresses: [] }, `sed -i 's/bad/${CONTROL}/' src/a/a.txt`)

  const task = plantIgnored(openTask(project, 'job'), 'task')
  project.write({ '../plan.md': `Log in with ${markerOf('primary env')}.` })
  run(project, ['understand', '--modules', 'module.a', '--goal', 'Why?'], {
    worker: [snooping(assessment())],
  })
  run(task, ['locate', '--goal', 'Where?'], {
    worker: [snooping({ modules: [{ module: 'module.a', reason: said }] })],
  })
  const nothingNew = survey({ children: [], externals: [], checks: [] })
  run(task, ['survey'], { worker: [snooping(nothingNew)] })
  run(task, ['plan_review', '--plan', project.path('../plan.md')], {
    reviewer: [snooping({ ...review, responses: [] })],
  })
  run(task, ['specify'], { worker: [snooping({ promise_changes: [], proposed_documents: [] })] })
  run(task, ['code_to_spec'], { worker: [snooping(description())] })
  run(task, ['implement'], { worker: [breaking, mending] })
  run(task, ['test'], { worker: [snooping({ failures: [], notes: [said] })] })
  run(task, ['general', '--type', 'test', '--instruction', `Explain ${markerOf('task env')}.`], {
    worker: [snooping({ answer: said })],
    reviewer: [snooping(review)],
  })
  run(task, ['spec_panel', '--reviewers', '2', '--architects', '1'], { '*': [snooping(finding())] })
  run(task, ['code_review'], { worker: [snooping({ ...review, ...finding(codeFinding(said)) })] })
  const known = JSON.parse(readFileSync(join(CHECKOUT, 'share/operations.json'), 'utf8'))
  t.strictSame([...operations].sort(), Object.keys(known).sort(), 'every Operation has run')
  // What the hook sees goes into each commit's message.
  hook(
    t,
    project,
    'commit-msg',
    `{ head -1 "$1"; echo; ${snoop}; tail -n +2 "$1"; } > /tmp/m; cp /tmp/m "$1"`,
  )
  concorde(task, [
    'delivery',
    '--accept',
    'code_review',
    '--reason',
    `Saw ${markerOf('task env')}.`,
  ])
  concorde(project, merging('job', ...checking(snoop)))

  const failing = plantIgnored(openTask(project, 'fail'), 'failing')
  const { run_id } = run(failing, ['implement', '--rounds', '0'], { worker: [breaking] }, 1)
  concorde(failing, ['check', '--junit', project.path('../junit.xml'), '--format', 'sarif'], 1)
  failing.git('checkout', '.')
  concorde(project, ['task', 'close', 'fail', '--failed', '--reason', 'It fails.', '--run', run_id])

  const pageOf = (name) => concorde(project, ['trace', 'show', name, '--format', 'html']).stdout
  const searched = {
    'the trace pages': pageOf('job') + pageOf('fail'),
    "the task's summary": concorde(project, ['task', 'summary', 'job', '--format', 'html']).stdout,
    'what the commands printed': printed.join('\n'),
    'the JUnit report': project.read('../junit.xml'),
    'the briefs, logs and traces': recordsIn(project.path('.concorde')),
    'the decision log': project.git('show', 'HEAD:.concorde/decisions/fail.md'),
    'the Issues': recordsIn(project.path('.concorde/issues')),
    "all of Git's objects": allObjects(project),
    'the documentation site': await writeSite(t, project),
  }
  for (const [place, text] of Object.entries(searched)) assertOnlyControl(t, place, text)
  t.match(project.git('log', '--merges', '--format=%B'), CONTROL, 'the hook ran')
  t.match(searched['the decision log'], 'FOR_CHECK=[redacted]', 'the check had its secrets')
  t.match(searched['the decision log'], 'postgres://shop:[redacted]@db')
})

for (const agent of [CLAUDE, CURRENT_PI.skip ? PI : CURRENT_PI]) {
  t.test(`${agent.name} sends no secret to its model`, async (t) => {
    const { project, snoop } = plantProject(t)
    useAgent(project, agent).commit()
    project.write({
      '../home/.claude/.credentials.json': {
        claudeAiOauth: { accessToken: markerOf('access'), refreshToken: markerOf('refresh') },
      },
      '../home/.pi/agent/auth.json': {
        anthropic: { type: 'api_key', key: markerOf('access') },
        openai: { type: 'api_key', key: markerOf('other provider') },
      },
    })
    const task = plantIgnored(openTask(project, 'job'), 'task')
    const done = finish({ output: { addresses: [] } })
    const script = [
      bash(`${snoop}; echo bad >> src/a/a.txt`),
      ...[task.path('src/a/.env.local'), project.path('../home/.pgpass')].map(read),
      ...['/proc/self/environ', '/run/concorde/agent/auth.json'].map(read),
      grep('MARKER', task.root),
      done,
      bash('sed -i s/bad/good/ src/a/a.txt'),
      done,
    ]
    const env = { ...ENV, ANTHROPIC_API_KEY: undefined }
    const run = withScriptedModel(task, script, ['run', 'implement'], { env })
    t.equal(run.json.status, 'ok', run.stderr)
    t.match(JSON.stringify(run.requests[0].headers), markerOf('access'), 'it has its login')
    t.match(run.answerTo(0), CONTROL, 'its shell has searched')
    t.match(run.received, 'FOR_CHECK=[redacted]', "it was shown the check's log")
    assertOnlyControl(t, 'the requests', run.received)
    assertOnlyControl(t, 'the records', recordsIn(project.path('.concorde/tasks')))
  })
}

/** The text of the site's pages. */
async function writeSite(t, project) {
  apply(project, propose(project))
  project.write({
    'docs/README.md': '# Guide\n\nSee [the notes](private.md) and [the settings](../.env).\n',
    'docsite/site.json': { title: 'Shop', userDocs: { path: '../docs' } },
  })
  return recordsIn((await writePages(t, project)).folder)
}
