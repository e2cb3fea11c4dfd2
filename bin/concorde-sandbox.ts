import { existsSync, realpathSync, writeFileSync } from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import type { Grant } from '#schemas/grant'
import { Refusal, usageError } from '../lib/base/errors/refusal.ts'
import { isFile, mayAccess, statIfPresent } from '../lib/base/files/files.ts'
import { prettyJson } from '../lib/base/json/json.ts'
import { inherited } from '../lib/base/process/environment.ts'
import { addSecrets } from '../lib/base/secrets/known.ts'
import { findSecretsIn } from '../lib/base/secrets/sources.ts'
import { ALLOW_PARAMETER, withAllowed } from '../lib/cli/allow.ts'
import { command } from '../lib/cli/command.ts'
import { errorMessages, refusalReply } from '../lib/cli/errors.ts'
import { describeReplaced } from '../lib/harness/apply/replaced.ts'
import { recoverRound } from '../lib/harness/apply/transaction.ts'
import { GRANT_PARAMETERS, obtainGrant } from '../lib/harness/grant-source.ts'
import { describeView, runInView, SANDBOX_ACTOR, SANDBOX_FAILED } from '../lib/harness/sandbox.ts'
import { planView } from '../lib/harness/view/view.ts'
import { useWorktree } from '../lib/kernel/primary/worktree-use.ts'
import { FORWARDER } from '../lib/kernel/sandbox/network.ts'

export default command({
  name: 'sandbox',
  part: 'harness',
  summary: 'Run any program inside a grant, and apply its changes if the grant allows them',
  parameters: {
    ...GRANT_PARAMETERS,
    allow: ALLOW_PARAMETER,
    network: { type: 'switch', help: "Let the program use the machine's whole network." },
    hosts: {
      type: 'ids',
      value: 'HOST',
      help: 'Let it reach only these hosts, such as api.example.com or localhost:5432.',
    },
    read: { type: 'list', value: 'PATH', help: 'Also show this file or folder, read-only.' },
    env: { type: 'list', value: 'NAME', help: 'Pass this environment variable to the program.' },
    'dry-run': { type: 'switch', help: 'Print what would be visible, and run nothing.' },
    report: { type: 'string', value: 'FILE', help: 'Save the audit in FILE as JSON.' },
    recover: {
      type: 'switch',
      help: 'Only finish or undo a round that was killed while it was being applied. Every command does this first.',
    },
    command: {
      type: 'list',
      position: 'command',
      value: 'CMD',
      help: 'The program and its arguments.',
    },
  },
  programs: [FORWARDER],
  result: 'view',
  refuse: (refusal) => refusalReply(refusal, SANDBOX_ACTOR, SANDBOX_FAILED),
  remembersAnswers: true,

  async run(input, context) {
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
              [...notes, ...(audit.replaced ? [describeReplaced(audit.replaced)] : [])].join(
                '\n',
              ) || undefined,
          }),
    }
  },
})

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
