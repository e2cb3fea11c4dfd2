/** Runs one of the user's Git hooks as a check runs: in a sandbox, on a copy of the worktree. */

import { readFileSync, writeFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import { isWithin } from '../../base/files/paths.ts'
import { withoutLogin } from '../../base/git/public-settings.ts'
import { inherited } from '../../base/process/environment.ts'
import type { Project } from '../../base/project/project.ts'
import type { Outsider } from '../../base/project/sandbox-settings.ts'
import { findTop } from '../../base/project/subfolder.ts'
import { readExcerpt } from '../checks/excerpt.ts'
import { describeOutcome } from '../checks/failure.ts'
import { CheckCopies } from '../isolate/copies.ts'
import { runInCopy } from '../isolate/run-in-copy.ts'
import { describeSandboxRemedy, readUserCommand } from '../isolate/user-commands.ts'
import { writable } from '../sandbox/mounts.ts'
import { SandboxScratch } from '../sandbox/scratch.ts'
import { findHookNeeds } from './hook-needs.ts'
import { PrivateGitFolder } from './private-git-folder.ts'
import { isPlainFile, RECORD_STAGING, STAGING_FOLDER, takeOverChanges } from './take-over.ts'

export interface HookCall {
  name: Outsider
  file: string
  args: string[]
  input: string
}

/** What Git tells its hooks, and the switches of hook managers. */
const HOOK_VARIABLES = [
  ...['GIT_AUTHOR_NAME', 'GIT_AUTHOR_EMAIL', 'GIT_AUTHOR_DATE', 'GIT_EDITOR', 'CI', 'NO_COLOR'],
  ...['HUSKY', 'HUSKY_SKIP_HOOKS', 'SKIP', 'PRE_COMMIT_ALLOW_NO_CONFIG', 'SKIP_SIMPLE_GIT_HOOKS'],
  ...['LEFTHOOK', 'LEFTHOOK_EXCLUDE', 'OVERCOMMIT_DISABLE'],
]

/** The sandbox has neither the files in LFS nor a login for its server. */
const LFS_VARIABLES = { GIT_LFS_SKIP_SMUDGE: '1', GIT_LFS_SKIP_PUSH: '1' }

/** Like Git, the shell also runs a hook that has no "#!" line. */
const WITH_TOOLS = 'PATH="$(pwd)/node_modules/.bin:$(printenv PATH)"'

const QUOTED_CHARACTERS = 8000

const PRE_COMMIT_INSTALLS = /Initializing environment for|Installing environment for/

export async function runHook(owner: Project, call: HookCall, stop: AbortSignal) {
  const { name, file, args, input } = call
  const access = readUserCommand(owner, name)
  // A hook is the whole repository's, also if the project whose settings count is a subfolder.
  const project = { ...owner, root: findTop(owner.root), primary: findTop(owner.primary) }
  using scratch = new SandboxScratch()
  const gitFolder = new PrivateGitFolder(project, scratch)
  using copies = await CheckCopies.of(project, undefined, () => gitFolder.mount())
  const needs = findHookNeeds(project, file, copies.readOnlyPaths, scratch)
  const mayChangeFiles = name === 'pre-commit' || name === 'pre-merge-commit'
  const script = `${WITH_TOOLS}; ${mayChangeFiles ? RECORD_STAGING : '"$@"'}`
  const command = {
    ...access,
    argv: ['/bin/sh', '-c', script, name, needs.file, ...args.map(withoutLogin)],
    read: [...access.read, ...needs.read],
    env: { ...inherited(HOOK_VARIABLES), ...LFS_VARIABLES, ...needs.env, ...access.env },
  }
  using copy = await copies.open(command, stop)
  const staging = scratch.folder('staging')
  const mounts = [...copy.mounts, ...needs.mounts, writable(staging, STAGING_FOLDER)]
  const isShown = (path: string) =>
    needs.mounts.some(({ at }) => isWithin(join(project.root, path), at))
  const listHidden = async () => (await copy.listHidden()).filter((path) => !isShown(path))
  const [site, logFile] = [{ project, copies, stop }, join(scratch.path, 'log')]
  const execution = await runInCopy(command, { ...copy, mounts, listHidden }, site, logFile, input)

  const hasPassed = execution.status === 'passed'
  // A hook that was stopped, or could not undo its stash, has only a part of the user's work on disk.
  const isWhole =
    hasPassed || (execution.exit_code < 128 && execution.exit_code > 0 && !gitFolder.hasNewStash)
  if (mayChangeFiles && isWhole)
    await takeOverChanges(project, copy, hasPassed ? staging : undefined)
  if (name.endsWith('-msg') && hasPassed) {
    const [messageFile = ''] = args
    const edited = gitFolder.pathOf(basename(messageFile))
    if (isPlainFile(edited)) writeFileSync(messageFile, readFileSync(edited))
  }

  const log = readExcerpt(logFile, QUOTED_CHARACTERS)
  if (hasPassed) return { hasPassed, output: [log] }
  const outcome = `The ${name} hook ${describeOutcome(execution, command.timeout_seconds)}.`
  const remedy = PRE_COMMIT_INSTALLS.test(readFileSync(logFile, 'latin1'))
    ? `pre-commit cannot install its hooks in the sandbox. Run this in ${project.root}: pre-commit install-hooks`
    : describeSandboxRemedy(owner, name, execution)
  return { hasPassed, output: [log, `${outcome} ${remedy}`] }
}
