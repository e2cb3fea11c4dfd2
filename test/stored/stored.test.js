/**
 * What users stored with a released Concorde opens whole in every later one. Each archive here is a
 * project as one release left it (see record.js). Later releases must pass this test unchanged, so it
 * uses none of the other tests' support.
 */
import { spawnSync } from 'node:child_process'
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { fileURLToPath } from 'node:url'
import t from '../support/tap.js'

const HERE = dirname(fileURLToPath(import.meta.url))
const IS_THOROUGH = Boolean(process.env.CONCORDE_TEST_THOROUGH)
const DISPATCHER = join(HERE, '../../dist/bin/concorde.cjs')

/** Unpacks an archive, and shows it to each command at the path where it was made. */
function unpack(archive) {
  const shelf = mkdtempSync(join(tmpdir(), 'stored-'))
  t.teardown(() => rmSync(shelf, { recursive: true, force: true }))
  spawnSync('tar', ['-xzf', join(HERE, archive), '--no-same-owner', '-C', shelf])
  const [name] = readdirSync(shelf)
  const top = `/srv/${name}`
  const run = (argv, { task, input } = {}) => {
    const cwd = join(top, 'project', task ? `.claude/worktrees/${task}` : '')
    const view = ['--dev-bind', '/', '/', '--bind', shelf, '/srv', '--chdir', cwd]
    const PATH = `${top}/bin:${dirname(process.execPath)}:/usr/bin:/bin`
    const env = ['env', '-i', `HOME=${top}/home`, `TMPDIR=${top}/tmp`, `PATH=${PATH}`]
    return spawnSync('bwrap', [...view, ...env, ...argv], { input, encoding: 'utf8' })
  }
  const concorde = (line, options) => {
    const { status, stdout, stderr } = run([DISPATCHER, ...line.split(' ')], options)
    return { status, stderr, json: JSON.parse(stdout) }
  }
  const readings = JSON.parse(readFileSync(join(shelf, name, 'readings.json'), 'utf8'))
  return { run, concorde, readings }
}

const ADVICE = /^(?:recommendation|remediation|remedy|warnings|next)$/

/** A later release may add fields and reword its advice. It may not drop or change a fact. */
function factsOf(value, known) {
  if (typeof value !== 'object' || value === null) return value
  if (Array.isArray(value)) return value.map((item, index) => factsOf(item, known?.[index]))
  const isGrowing = (key) => key === 'duration_seconds' && value.ended_at === null
  const keys = Object.keys(known ?? value).filter((key) => !ADVICE.test(key) && !isGrowing(key))
  return Object.fromEntries(keys.map((key) => [key, factsOf(value[key], known?.[key])]))
}

for (const archive of readdirSync(HERE).filter((file) => file.endsWith('.tar.gz'))) {
  const { run, concorde, readings } = unpack(archive)
  const passes = (t, line, options) => {
    const result = concorde(line, options)
    t.equal(result.status, 0, line, { stderr: result.stderr })
    return result.json
  }

  t.test(`${archive}: every record reads as it did`, async (t) => {
    t.ok(Object.keys(readings).length > 20)
    for (const [line, output] of Object.entries(readings)) {
      t.strictSame(factsOf(passes(t, line), output), factsOf(output), line)
    }
  })

  t.test(`${archive}: the interrupted merge resumes, and the project updates`, async (t) => {
    passes(t, 'task merge merging --resume')
    t.equal(run(['cat', 'src/a/a.txt']).stdout, 'good\ngood\n')
    passes(t, 'update')
    passes(t, 'spec-validation')
    run(['git', 'commit', '--all', '--message', 'Update'])
    t.equal(run(['.concorde/bin/concorde', 'task', 'list']).status, 0)
  })

  t.test(`${archive}: the open tasks go on where they stood`, async (t) => {
    passes(t, 'task answer asking --report 2 --text Later')
    const [earlier] = /r-\d+T\d+-understand-\w+/.exec(JSON.stringify(readings['task show asking']))
    passes(t, `run understand --goal More --input ${earlier}`, { task: 'asking' })
    passes(t, 'task close asking --completed --note Done')
    t.match(
      run(['git', 'show', 'HEAD:.concorde/decisions/asking.md']).stdout,
      /First.*Three.*Later/s,
    )

    const workflow = 'workflow run brownfield --module module.b --mode interactive'
    const { json } = concorde(workflow, { task: 'adopting' })
    t.hasStrict(json, { status: 'awaiting_decision', pending: [{ id: 'd.split' }] })
    t.match(JSON.stringify(readings['trace show adopting']), json.steps[0].run_id, 'nothing reran')
  })

  if (IS_THOROUGH || archive === '0.1.0.tar.gz') {
    t.test(`${archive}: an open task takes the update, and its work is merged`, async (t) => {
      const work = `echo committed > src/b/one && git add src/b && git commit -qm One &&
      echo uncommitted > src/b/two && git merge --quiet --no-edit main`
      const task = { task: 'adopting' }
      t.equal(run(['sh', '-c', work], task).status, 0)
      passes(t, 'delivery', task)
      passes(t, 'task merge adopting')
      t.equal(run(['cat', 'src/b/one', 'src/b/two']).stdout, 'committed\nuncommitted\n')
    })
  }

  // What 0.1.0 did not store yet.
  if (readings['task show stopped']) {
    t.test(
      `${archive}: a stopped task run takes its answer, and kept files are whole`,
      async (t) => {
        const { tasks } = passes(t, 'task run stopped --answer ANSWERED')
        t.hasStrict(tasks, [{ state: 'delivered', review: null }], 'it remembers --no-review')
        t.equal(run(['cat', 'src/c/c.txt'], { task: 'stopped' }).stdout, 'answered\n')
        const { paths } = passes(t, 'trace list --kept').kept.find(
          ({ kind }) => kind === 'worktree',
        )
        t.equal(run(['grep', '-rhx', 'Only here', ...paths]).stdout, 'Only here\n')
      },
    )
  }

  if (IS_THOROUGH) {
    t.test(`${archive}: no record counts as damaged`, async (t) => {
      const { checks } = concorde('doctor').json
      const ids = ['receipt', 'model-map', 'issues', 'records']
      t.strictSame(
        checks.filter(({ id }) => ids.includes(id)).flatMap(({ findings }) => findings),
        [],
      )
    })
  }

  t.test(`${archive}: an archived Issue reopens, and kept work applies`, async (t) => {
    const [line] = Object.entries(readings).find(
      ([line, output]) =>
        line.startsWith('issues show') && /Café archived/.test(JSON.stringify(output)),
    )
    passes(t, `${line.replace('show', 'reopen')} --note Again --evidence HEAD`)
    const apply = 'git apply $(find .concorde/unbound -name granted.patch) && test -f src/a/new'
    t.equal(run(['sh', '-c', apply]).status, 0)
  })
}
