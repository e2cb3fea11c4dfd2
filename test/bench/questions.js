/** The rows that ask about the Specs: with the index, without it, and as the project grows. */
import { Project } from '../support/project.js'
import { CHANGED_MODULE } from './changed.js'
import { keyOf, projectOfCode } from './generate.js'

export const LAUNCHER = '.concorde/bin/concorde'
export const WITHOUT_INDEX = 'rm -rf .concorde/cache/index'
export const NODE = { name: 'node -e 0', argv: ['node', '-e', '0'] }

/** A repository to clone, by path or address. Without it, the rows of the project `real` are left out. */
const REPOSITORY = process.env.BENCH_REPOSITORY

/** Every tenth Module has a check. */
export function projectOfQuestions(owner, size) {
  const project = projectOfCode(owner, size)
  for (let number = 0; number < size; number += 10) {
    const checks = [{ id: `test-${number}`, argv: ['true'], timeout_seconds: 60 }]
    project.write({ [`.concorde/checks/module.${keyOf(number)}.json`]: { checks } })
  }
  const key = keyOf(Math.min(CHANGED_MODULE, size - 1))
  const subject = {
    module: `module.${key}`,
    reading: `specs/${key}/promises.md`,
    source: `packages/${key}/src/part0.js`,
    foreign: `packages/${keyOf(3)}/src/part0.js`,
  }
  return Object.assign(project.commit(), { subject })
}

/** Someone else's repository after `setup`. The questions are about the Module of median size. */
export function projectOfRepository(owner) {
  const project = new Project(owner)
  project.git('config', 'gc.auto', '0')
  project.git('fetch', '--quiet', '--depth=1', REPOSITORY, 'HEAD')
  project.git('reset', '--quiet', '--hard', 'FETCH_HEAD')
  project.concorde(['setup', '--no-checks'])
  const { modules } = project.commit().concorde(['modules', '--files']).json.result
  const sourceOf = ({ files }) => files.find((path) => /\.(?:[jt]s|py|go|rs|java)$/.test(path))
  const sized = modules
    .filter(sourceOf)
    .sort((left, right) => left.files.length - right.files.length)
  const median = sized[sized.length >> 1]
  const subject = {
    module: median.id,
    reading: median.entry,
    source: sourceOf(median),
    foreign: sourceOf(sized[0]),
  }
  return Object.assign(project, { subject })
}

const task = ({ module }) => ['--modules', module, '--type', 'implement']
const appending = (text, path) => `sh -c 'printf "${text}" $$ $$ >> ${path}'`

const QUESTIONS = {
  grant: { argv: (subject) => [LAUNCHER, 'grant', ...task(subject)] },
  modules: { argv: [LAUNCHER, 'modules'] },
  why: { argv: (subject) => [LAUNCHER, 'why', subject.foreign, ...task(subject)] },
  'check-list': { argv: [LAUNCHER, 'check', '--list'] },
  'new-scenario': {
    argv: [LAUNCHER, 'spec-validation'],
    prepare: ({ reading }) =>
      appending(
        '\\n## scenario.new.n%s — New %s\\n\\n- WHEN asked\\n- THEN it answers\\n',
        reading,
      ),
  },
  'new-sentence': {
    argv: [LAUNCHER, 'spec-validation'],
    prepare: ({ reading }) => appending('\\nIt takes %s of %s steps.\\n', reading),
  },
  'new-code': {
    argv: [LAUNCHER, 'spec-validation'],
    prepare: ({ source }) => appending('\\n%.0s%.0s', source),
  },
}

const warm = (name, project, ratio, more) => {
  return { name, project, ...QUESTIONS[name], peer: NODE, ratio, runs: 20, ...more }
}

const cold = (name, project, ratio, question = name) => {
  return warm(question, project, ratio, { name: `${name}-cold`, prepare: WITHOUT_INDEX, runs: 10 })
}

/** Each cold target is a tenth above the figure of release 0.1.0, which had no index. */
export const QUESTION_ROWS = [
  warm('grant', 'small', 2.3, { runs: 60 }),
  warm('grant', 'large', 7, { megabytes: 250 }),
  warm('modules', 'large', 3.5),
  warm('why', 'large', 5),
  warm('check-list', 'large', 4),
  warm('new-scenario', 'large', 11),
  warm('new-code', 'large', 11),
  cold('grant', 'small', 3.4),
  cold('grant', 'large', 19.8),
  cold('modules', 'large', 10.4),
  cold('why', 'large', 30.8),
  cold('check-list', 'large', 18.7),
  cold('validation', 'large', 68, 'new-code'),
  ...['grant', 'modules', 'why', 'check-list', 'new-scenario'].map((name) =>
    warm(name, 'huge', 10, {
      peer: { ...QUESTIONS[name], name: 'on large', project: 'large' },
      runs: 5,
    }),
  ),
  ...Object.entries({ grant: 7, modules: 3.5, why: 5, 'check-list': 4, 'new-sentence': 11 })
    .filter(() => REPOSITORY)
    .map(([name, ratio]) => warm(name, 'real', ratio)),
]
