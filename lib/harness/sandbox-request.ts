/** Checks what `concorde sandbox` was given, runs it, and words the reply. */

import { existsSync, realpathSync, writeFileSync } from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import type { Grant } from '#schemas/grant'
import { Refusal, usageError } from '../base/errors/refusal.ts'
import { isFile, mayAccess, statIfPresent } from '../base/files/files.ts'
import { prettyJson } from '../base/json/json.ts'
import { inherited } from '../base/process/environment.ts'
import { addSecrets } from '../base/secrets/known.ts'
import { findSecretsIn } from '../base/secrets/sources.ts'
import { withAllowed } from '../cli/allow.ts'
import type { Context } from '../cli/context.ts'
import type { Input, Reply } from '../cli/declaration.ts'
import { errorMessages } from '../cli/errors.ts'
import { useWorktree } from '../kernel/primary/worktree-use.ts'
import { describeReplaced } from './apply/replaced.ts'
import { recoverRound } from './apply/transaction.ts'
import type { GRANT_PARAMETERS } from './grant-source.ts'
import { obtainGrant } from './grant-source.ts'
import { describeView, runInView } from './sandbox.ts'
import { planView } from './view/view.ts'

export interface SandboxRequest extends Input<typeof GRANT_PARAMETERS> {
  allow: string[]
  network: boolean
  hosts: string[]
  read: string[]
  env: string[]
  'dry-run': boolean
  report: string | undefined
  recover: boolean
  command: string[]
}

export async function answerSandboxRequest(
  input: SandboxRequest,
  context: Context,
): Promise<Reply> {
  const { project } = context
  if (input.recover) return { message: await recoverRound(project) }
  const { report, command: argv } = input
  const network = input.hosts.length > 0 ? await readHosts(input) : input.network
  const [name, ...args] = argv
  if (!name && !input['dry-run']) {
    throw usageError('no program is named', 'End the command line with: -- CMD...')
  }
  // A script that the user names must be able to run, even if the grant does not show it.
  const script = name?.includes('/') && isFile(name) ? resolve(name) : undefined
  const read = input.read.map((path) => pathToRead(path, project.root))
  if (script) read.push(script)
  const env = inherited(['TERM', 'NO_COLOR', ...input.env.map(variableName)])
  addSecrets(findSecretsIn(env, 'setting'))
  if (report !== undefined) requireWritable(report)

  using _worktree = await useWorktree(project)
  const grant = obtainGrant(project.root, input).then((obtained) => {
    if (input.grant !== undefined) requireFolderSlashes(project.root, obtained)
    return withAllowed(obtained, input.allow)
  })
  const plan = await planView(project, grant, { network, read, env })
  if (input['dry-run']) return { output: describeView(plan) }

  const { exitCode, audit, error, notes } = await runInView(
    plan,
    script ? [script, ...args] : argv,
    context.signal,
  )
  if (report !== undefined) writeFileSync(report, prettyJson({ ...audit, error }))
  return {
    exitCode,
    ...(error
      ? errorMessages([error])
      : {
          message:
            [...notes, ...(audit.replaced ? [describeReplaced(audit.replaced)] : [])].join('\n') ||
            undefined,
        }),
  }
}

async function readHosts({ hosts, network }: { hosts: string[]; network: boolean }) {
  if (network)
    throw usageError('--network already allows every host', 'Give either --network or --hosts.')
  const { default: isNetwork } = await import('#schemas/network')
  const wrong = hosts.find((host) => !isNetwork([host]))
  if (wrong === undefined) return hosts
  throw usageError(
    `--hosts names "${wrong}", which is not a usable host`,
    'Write a host as api.example.com, *.example.org or localhost:5432. localhost needs a port.',
  )
}

function pathToRead(path: string, root: string): string {
  if (!existsSync(path)) {
    throw usageError(`--read names ${path}, which does not exist`, 'Name a file or folder.')
  }
  if (realpathSync(path) !== root) return resolve(path)
  throw usageError('--read names the whole project', 'Name the files or folders that are needed.')
}

/** In a grant edited by hand, a folder without its slash would silently grant nothing. */
function requireFolderSlashes(root: string, { entries }: Grant): void {
  const folder = entries.find(
    ({ path, level }) =>
      level === 'rw' && !path.endsWith('/') && statIfPresent(join(root, path))?.isDirectory(),
  )
  if (!folder) return
  throw new Refusal({
    code: 'grant_malformed',
    detail: `the grant names "${folder.path}" as a file, but it is a folder`,
    remedy: `Write "${folder.path}/".`,
  })
}

function variableName(name: string): string {
  if (!name.includes('=')) return name
  const remedy = 'Write: NAME=value concorde sandbox --env NAME ...'
  throw usageError('--env takes a name, but got a value with it', remedy)
}

/** Checked first, because a failure after the run would hide that the changes were applied. */
function requireWritable(report: string): void {
  const isFolder = report.endsWith('/') || existsSync(`${report}/`)
  if (!isFolder && mayAccess(existsSync(report) ? report : `${dirname(report)}/`, 'write')) return
  const remedy = 'Name a file in a folder that exists and that you may write.'
  throw usageError(`--report names ${report}, which cannot be written`, remedy)
}
