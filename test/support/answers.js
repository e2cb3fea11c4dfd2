/** Operations whose workers are scripts that give set answers. */
import { readdirSync } from 'node:fs'
import { assertShape } from './concorde.js'
import { projectWith } from './project.js'
import { useScript } from './workers.js'

export const PROMISES = 'specs/a/promises.md'
const REQUIREMENT = '\n## req.a.limit — A limit\n\nThe Module SHALL try at most three times.\n'

/** Valid Specs, in which `a` has a promise and a check, and `b` uses it. */
export function reviewedProject(t, { files, ...rest } = {}) {
  const check = { id: 'check.a', argv: ['sh', '-c', '! grep bad src/a/a.txt'], timeout_seconds: 60 }
  const project = projectWith(t, {
    modules: {
      root: { contains: ['a', 'b'], binds: ['.gitignore'] },
      a: { binds: ['src/a/'], documents: { promises: `# Promises\n${REQUIREMENT}` } },
      b: { binds: ['src/b/'], uses: ['a'] },
    },
    files: {
      'src/a/a.txt': 'CODE of a\nsecond line\n',
      'src/b/b.txt': 'CODE of b\n',
      '.concorde/checks/module.a.json': { checks: [check] },
      ...files,
    },
    ...rest,
  })
  return useScript(project, 'false').commit()
}

export const blocked = (output = null) => ({
  result: { status: 'blocked', error: { code: 'spec_gap', detail: 'No promise says.' }, output },
})

/**
 * Sets what the workers say. `answers` has a list of rounds under a shell pattern for `WORKER`, or for
 * `WORKER:TEXT` where TEXT is in its brief. A round is an output, or `{ sh, output, result }`. The last
 * is repeated.
 */
export function answering(where, answers) {
  const branches = Object.entries(answers).flatMap(([who, rounds]) => {
    const [worker, text = ''] = who.split(':')
    return rounds.map((round, index) => {
      const { sh = ':', output, result } = round.sh || round.result ? round : { output: round }
      const printed = JSON.stringify({ status: 'ok', summary: 'CLAIMED', output, ...result })
      const number = index === rounds.length - 1 ? '*' : index + 1
      return `${worker}/${number}/*${quoted(text)}*) ${sh}; printf '%s\\n' ${quoted(printed)};;`
    })
  })
  const script = `case "$CONCORDE_WORKER/$CONCORDE_ROUND/$(cat)" in\n${branches.join('\n')}\n*) exit 9;; esac`
  const models = { script: { command: { argv: ['sh', '-c', script] } } }
  where.at(where.home).write({ '.config/concorde/models.json': { schema_version: 1, models } })
  return where
}

/** Runs an Operation whose workers give `answers`. */
export function operate(where, args, answers = {}, options = {}) {
  const { json, ...rest } = answering(where, answers).concorde(['run', ...args], options)
  if (json.output) assertShape(`${args[0].replaceAll('_', '-')}-output`, json.output)
  return {
    ...json,
    stderr: rest.stderr,
    exitCode: rest.status,
    told: (id) => told(where, json, id),
  }
}

/** All that the workers with this id were told, round by round. */
function told(where, { host_evidence }, id = 'worker') {
  const workers = `${host_evidence.find(({ kind }) => kind === 'trace').ref}/workers`
  return readdirSync(workers)
    .map((name) => `${workers}/${name}`)
    .filter((folder) => where.readJson(`${folder}/trace.json`).metadata.worker === id)
    .flatMap((folder) =>
      readdirSync(`${folder}/rounds`).map((n) => where.read(`${folder}/rounds/${n}/message.md`)),
    )
}

function quoted(text) {
  return `'${text.replaceAll("'", `'\\''`)}'`
}

const FINDING = {
  severity: 'high',
  tier: 'obvious-fix',
  problem: 'It is wrong.',
  impact: 'It hurts.',
  evidence: '"three"',
  suggestion: 'Mend it.',
}

export const specFinding = (title, fields) => ({
  ...FINDING,
  title,
  path: PROMISES,
  line: 3,
  dimension: 'obligations',
  ...fields,
})
export const codeFinding = (title, fields) => ({
  ...FINDING,
  title,
  kind: 'violation',
  basis: 'req.a.limit',
  locations: ['src/a/a.txt:1'],
  ...fields,
})
export const finding = (...findings) => ({ findings, resolved: [] })

export const assessment = (fields) => ({
  modules: [{ module: 'module.a', promises: 'Three tries.' }],
  sufficient: true,
  gaps: [],
  plan: null,
  ...fields,
})
