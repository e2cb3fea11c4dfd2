import { join } from 'node:path'
import { CLAUDE, CURRENT_PI, PI } from '../support/agents.js'
import { CHECKOUT, DISPATCHER } from '../support/concorde.js'
import { CHANGED_MODULE, projectOfChange, projectOfSpecChange } from './changed.js'
import { keyOf, projectOfSpecs } from './generate.js'
import * as guard from './guarding.js'
import { projectOfImports } from './imports.js'
import { projectOfPackages } from './packages.js'
import { EDIT_CODE, projectOfEmptyCheck, projectOfProofs } from './proving.js'
import { publishing } from './publishing.js'
import {
  LAUNCHER,
  NODE,
  projectOfQuestions,
  projectOfRepository,
  QUESTION_ROWS,
  WITHOUT_INDEX,
} from './questions.js'
import { projectOfRecords } from './records.js'
import { serving } from './serving.js'
import { waking } from './waking.js'
import { implementing, panelling, runningTask } from './workers.js'

/** How to make each project, and its number of Modules. */
export const PROJECTS = {
  small: [projectOfQuestions, 30],
  large: [projectOfQuestions, 1000],
  huge: [projectOfQuestions, 10_000],
  real: [projectOfRepository],
  changed: [projectOfChange, 1000],
  specified: [projectOfSpecChange, 1000],
  30: [projectOfSpecs, 30],
  300: [projectOfSpecs, 300],
  1000: [projectOfSpecs, 1000],
  3000: [projectOfSpecs, 3000],
  published: [projectOfSpecs, 1000],
  packages: [projectOfPackages, 150],
  records: [projectOfRecords, 1000],
  checked: [projectOfEmptyCheck, 30],
  proved: [projectOfProofs, 30],
  focused: [guard.projectOfFocus, 1000],
  imports: [projectOfImports, 100],
}

const task = ['--modules', `module.${keyOf(CHANGED_MODULE)}`, '--type', 'implement']
const version = [LAUNCHER, '--version']
const grant = [LAUNCHER, 'grant', ...task]
const sandbox = [LAUNCHER, 'sandbox', ...task, '--', 'true']
const audit = [LAUNCHER, 'audit', ...task, '--base', 'main']
const impact = [LAUNCHER, 'impact', '--base', 'main']
const validation = [LAUNCHER, 'spec-validation']
const drift = [LAUNCHER, 'drift', '--strict']
const gate = [LAUNCHER, 'gate', '--base', 'main']
const check = [LAUNCHER, 'check']
const prove = [LAUNCHER, 'prove', '--base', 'main']
const taskList = [LAUNCHER, 'task', 'list']
const issueList = [LAUNCHER, 'issues', 'list']
const taskOpen = [LAUNCHER, 'task', 'open', 'timed', '--goal', 'Work', ...task.slice(0, 2)]
const discover = [
  'sh',
  '-c',
  '"$0" init --propose --discover | "$0" init --apply --proposal - && "$0" spec-validation',
  DISPATCHER,
]

const COPY = { name: 'cp -a', argv: ['cp', '-a', '.', '../copy'], prepare: 'rm -rf ../copy' }
const GRANT_AND_STATUS = {
  name: 'grant, status',
  argv: ['sh', '-c', '"$@" && git status', 'sh', ...grant],
}
const VALIDATION_AND_DRIFT = {
  name: 'both parts',
  argv: ['sh', '-c', '"$0" spec-validation && { "$0" drift || [ $? = 1 ]; }', LAUNCHER],
}
const OPENSPEC = {
  name: 'OpenSpec',
  argv: [
    join(CHECKOUT, 'test/bench/peers/node_modules/.bin/openspec'),
    'validate',
    '--all',
    '--json',
  ],
  env: { OPENSPEC_TELEMETRY: '0', DO_NOT_TRACK: '1', OPENSPEC_NO_UPDATE_CHECK: '1' },
}
const CRUISER = {
  name: 'depcruise',
  argv: [join(CHECKOUT, 'test/bench/peers/node_modules/.bin/depcruise'), 'packages'],
}
const WITHOUT_TASK = `sh -c '${[
  'git worktree remove --force .claude/worktrees/timed',
  'git branch -D concorde/timed',
  'rm -rf .concorde/tasks/timed',
  'sync',
].join('; ')}'`
const WORKTREE = {
  name: 'worktree add',
  argv: ['git', 'worktree', 'add', '--quiet', '-b', 'concorde/timed', '.claude/worktrees/timed'],
  prepare: WITHOUT_TASK,
}
const WITHOUT_SPECS = `sh -c 'rm -rf specs .concorde/config.json .concorde/specs.json; sync'`
const WITHOUT_CONCORDE = `sh -c 'rm -rf specs .concorde .claude .mcp.json CLAUDE.md .gitignore; sync'`
const COLD_VALIDATION = { name: 'validation-cold', argv: validation, prepare: WITHOUT_INDEX }
const A_TENTH = { ...COLD_VALIDATION, name: 'on 300', project: '300' }

/**
 * `ratio` is the most that a row may take, in times of its peer. Its peak memory may be `megabytes`.
 * `argv` and `prepare` may be functions of the project's `subject`. A row that times no single command has its own `measure`.
 */
export const ROWS = [
  { name: 'version', project: 'small', argv: version, peer: NODE, ratio: 1.4, runs: 60 },
  ...QUESTION_ROWS,
  { name: 'sandbox', project: 'small', argv: sandbox, peer: NODE, ratio: 6, runs: 40 },
  { name: 'sandbox', project: 'large', argv: sandbox, peer: COPY, ratio: 0.15, runs: 10 },
  { ...COLD_VALIDATION, project: '30', peer: OPENSPEC, ratio: 0.3, runs: 20 },
  { ...COLD_VALIDATION, project: '1000', peer: OPENSPEC, ratio: 0.8, runs: 10 },
  { ...COLD_VALIDATION, project: '3000', peer: A_TENTH, ratio: 10, runs: 5, megabytes: 300 },
  { name: 'audit', project: 'changed', argv: audit, peer: GRANT_AND_STATUS, ratio: 1.5, runs: 10 },
  {
    name: 'impact',
    project: 'changed',
    argv: impact,
    peer: GRANT_AND_STATUS,
    ratio: 1.5,
    runs: 10,
  },
  { name: 'gate', project: 'changed', argv: gate, peer: VALIDATION_AND_DRIFT, ratio: 1.5, runs: 5 },
  {
    name: 'gate',
    project: 'specified',
    argv: gate,
    peer: VALIDATION_AND_DRIFT,
    ratio: 1.5,
    runs: 5,
  },
  { name: 'check', project: 'checked', argv: check, peer: NODE, ratio: 20, runs: 20 },
  {
    name: 'prove',
    project: 'proved',
    argv: prove,
    prepare: EDIT_CODE,
    peer: { name: 'check', argv: check },
    ratio: 1.3,
    runs: 10,
  },
  { name: 'task-list', project: 'records', argv: taskList, peer: NODE, ratio: 10, runs: 20 },
  { name: 'issues-list', project: 'records', argv: issueList, peer: NODE, ratio: 8, runs: 20 },
  {
    name: 'task-open',
    project: 'large',
    argv: taskOpen,
    prepare: WITHOUT_TASK,
    peer: WORKTREE,
    ratio: 1.3,
    runs: 10,
  },
  {
    name: 'discover',
    project: 'packages',
    argv: discover,
    prepare: WITHOUT_SPECS,
    peer: COPY,
    ratio: 3,
    runs: 10,
  },
  {
    name: 'setup',
    project: 'packages',
    argv: [DISPATCHER, 'setup', '--no-checks'],
    prepare: WITHOUT_CONCORDE,
    peer: COPY,
    ratio: 3,
    runs: 10,
  },
  {
    name: 'drift-cold',
    project: 'imports',
    argv: drift,
    prepare: WITHOUT_INDEX,
    peer: CRUISER,
    ratio: 0.2,
    runs: 5,
  },
  {
    name: 'before-edit',
    project: 'focused',
    argv: guard.BEFORE_EDIT,
    peer: NODE,
    ratio: 2,
    runs: 60,
  },
  ...[
    { name: 'after-edit', argv: guard.AFTER_EDIT, prepare: guard.EDIT_BODY },
    { name: 'after-import', argv: guard.AFTER_IMPORT, prepare: guard.ADD_IMPORT },
  ].map((row) => ({ ...row, project: 'focused', peer: NODE, ratio: 4, runs: 30 })),
  { name: 'task-wait', project: 'records', measure: waking },
  { name: 'docsite', project: 'published', measure: publishing },
  { name: 'mcp', project: 'small', measure: serving },
  { name: 'task-run', project: 'small', measure: runningTask },
  ...[CLAUDE, CURRENT_PI.skip ? PI : CURRENT_PI].flatMap((agent) => [
    { name: `implement-${agent.backend}`, project: 'small', measure: implementing(agent) },
    { name: `panel-${agent.backend}`, project: 'small', measure: panelling(agent) },
  ]),
]
