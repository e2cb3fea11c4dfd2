/** Chooses the one command that `status` suggests. */

import { existsSync } from 'node:fs'
import { join } from 'node:path'
import type { NextStep, SpecStatus } from '#schemas/status'
import { branchRef, listRefs } from '../../base/git/refs.ts'
import { WORKERS_FILE } from '../../base/project/file-names.ts'
import { taskBranchName } from '../../base/project/subfolder.ts'
import { listed } from '../../base/text/text.ts'
import { callCommand } from '../../cli/call.ts'
import { toInstallArgv } from '../install/parts.ts'
import { hasOtherRelease, isFreshClone } from '../install/receipt.ts'
import { buildCommitCommand, pickExampleModule } from '../setup/next-steps.ts'
import { offerAgent } from '../setup/offer-agent.ts'
import { commandIn } from './commands.ts'
import { recordProblem, type Scope } from './scope.ts'
import { isUpdateUnvalidated, previewFix } from './specs.ts'
import type { Task } from './tasks.ts'

const VALIDATE = ['concorde', 'spec-validation', '--format', 'text']

export async function chooseNextStep(
  scope: Scope,
  tasks: Task[],
  specs: SpecStatus | null,
): Promise<NextStep> {
  const [first] = tasks
  const interrupted = tasks.find(({ wait }) => wait.waitsFor === 'recovery')
  if (interrupted) return stepOf(interrupted)
  const suggest = async () =>
    suggestForInstallation(scope) ??
    (await suggestForSpecs(scope, specs, first)) ??
    (first && (await suggestForTask(scope, first))) ??
    (scope.problems.length === 0 ? await suggestNewWork(scope) : undefined)
  return (
    (await suggest().catch(recordProblem(scope, 'the next step'))) ?? {
      reason: 'Find out how to repair what could not be read.',
      command: commandIn(scope.root, 'concorde', 'doctor', '--format', 'text'),
    }
  )
}

function suggestForInstallation({ primary, parts, isSetUp }: Scope): NextStep | undefined {
  if (!isSetUp) {
    return {
      reason: 'Set up Concorde in this project.',
      command: commandIn(primary, 'concorde', 'setup'),
    }
  }
  if (isFreshClone(primary)) {
    return {
      reason: "Install Concorde's executables, which a fresh clone lacks.",
      command: commandIn(primary, ...toInstallArgv(parts)),
    }
  }
  if (hasOtherRelease(primary)) {
    return {
      reason: 'Install the release of Concorde that the project has moved to.',
      command: commandIn(primary, ...toInstallArgv(parts)),
    }
  }
  if (!isUpdateUnvalidated(primary)) return undefined
  return {
    reason: 'Validate the Specs, which has not succeeded since Concorde was updated.',
    command: commandIn(primary, ...VALIDATE),
  }
}

async function suggestForSpecs(scope: Scope, specs: SpecStatus | null, task: Task | undefined) {
  if (!specs?.errors) return undefined
  // While a run is at work in this worktree, the Specs may be half edited.
  if (task?.isCurrent && ['worker', 'run'].includes(task.wait.waitsFor)) return undefined
  if (task?.isCurrent && task.changes.isMerging) return undefined
  const { helps, fixesAll } = await previewFix(scope)
  // `delivery` makes the same repairs by itself.
  if (fixesAll && task?.isCurrent && scope.parts.includes('method')) return undefined
  return helps
    ? {
        reason: 'Bring the Specs in line with the files.',
        command: commandIn(scope.root, 'concorde', 'fix'),
      }
    : {
        reason: 'Read the errors in the Specs, and repair them.',
        command: commandIn(scope.root, ...VALIDATE),
      }
}

/** These checks are too slow for every task, so only the suggested command gets them. */
async function suggestForTask(scope: Scope, task: Task): Promise<NextStep> {
  const { wait, record } = task
  const obstacle = wait.needsModel
    ? await findModelObstacle(scope, record.worktree)
    : wait.waitsFor === 'merge' && (await findMergeObstacle(scope, task))
  return obstacle || stepOf(task)
}

async function findModelObstacle(scope: Scope, root: string): Promise<NextStep | undefined> {
  if (!existsSync(join(root, WORKERS_FILE))) return suggestModel(root)
  const { workers } = await callCommand({ ...scope, root }, 'models', {})
  if (!workers.some(({ operation, problem }) => operation === 'implement' && problem))
    return undefined
  return {
    reason: 'See why no worker can start, or edit the files yourself.',
    command: commandIn(root, 'concorde', 'models', '--format', 'text'),
  }
}

async function findMergeObstacle(scope: Scope, { record }: Task): Promise<NextStep | undefined> {
  const { primary } = scope
  const flags = { task: record.id, 'dry-run': true } as const
  const { dry_run } = await callCommand({ ...scope, root: primary }, 'task merge', flags)
  const [blocker] = dry_run.blockers
  if (!blocker) return undefined
  if (blocker.code === 'merge_conflict' && existsSync(record.worktree)) {
    return {
      reason: `Merge ${dry_run.branch} into ${record.id}, and resolve the conflicts in ${listed(dry_run.conflicts, 2)}.`,
      command: commandIn(record.worktree, 'git', 'merge', dry_run.branch),
    }
  }
  if (blocker.code === 'primary_dirty') {
    return {
      reason: `Before ${record.id} can merge, clean up: ${blocker.detail}.`,
      command: commandIn(primary, 'git', 'status'),
    }
  }
  return {
    reason: `See what prevents the merge of ${record.id}.`,
    command: commandIn(primary, 'concorde', 'task', 'merge', record.id, '--dry-run'),
  }
}

async function suggestNewWork(scope: Scope): Promise<NextStep> {
  const { primary, parts } = scope
  const branches = await listRefs(primary, branchRef(taskBranchName(primary, '')))
  const isFirstTask = parts.includes('coordination') && branches.length === 0
  if (isFirstTask && parts.includes('method') && !existsSync(join(primary, WORKERS_FILE))) {
    return suggestModel(primary)
  }
  // A task starts from the last commit, and would not see these files.
  const commit = await buildCommitCommand(primary, { subject: 'Configure Concorde' })
  if (commit) return { reason: "Commit Concorde's files.", command: commit }

  const modules = parts.includes('spec')
    ? (await callCommand(scope, 'modules', {})).result.modules
    : []
  if (!parts.includes('coordination')) {
    const words = parts.includes('spec') ? ['modules', '--format', 'tree'] : ['--help']
    return {
      reason: 'Nothing needs your attention.',
      command: commandIn(scope.root, 'concorde', ...words),
    }
  }
  let number = 1
  while (branches.includes(branchRef(`concorde/change-${number}`))) number++
  const flags = [
    '--goal',
    'What to change',
    '--modules',
    pickExampleModule(modules) ?? 'module.example',
  ]
  const hasWorkers = parts.includes('method') && existsSync(join(primary, WORKERS_FILE))
  const verb = hasWorkers ? 'run' : 'open'
  return {
    reason: 'Start a task, with your own name, goal and Modules.',
    command: commandIn(primary, 'concorde', 'task', verb, `change-${number}`, ...flags),
  }
}

function suggestModel(root: string): NextStep {
  return {
    reason: 'Choose a model for the workers, unless you edit the files yourself.',
    command: commandIn(root, ...offerAgent(root)),
  }
}

function stepOf({ wait }: Task): NextStep {
  return { reason: wait.advice, command: wait.command }
}
