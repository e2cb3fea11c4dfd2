import { chmodSync, readFileSync } from 'node:fs'
import { join, relative } from 'node:path'
import { brotliDecompressSync } from 'node:zlib'
import type { Usage } from '#schemas/trace'
import { isLinked, readIfPresent, replaceFile } from '../../../base/files/files.ts'
import { installedFile } from '../../../base/installation/installation.ts'
import { jsonOrUndefined } from '../../../base/json/json.ts'
import { boundaryOf } from '../../../base/ownership/levels.ts'
import { findNode } from '../../../base/process/search-path.ts'
import { redact } from '../../../base/secrets/known.ts'
import { shellCommand } from '../../../base/text/text.ts'
import { reportActivity } from '../../../kernel/activity/record.ts'
import { readOnly, writable } from '../../../kernel/sandbox/mounts.ts'
import { abilitiesOf, parseEvent } from '../common/agents.ts'
import type { Launch, LaunchRequest } from '../common/backend.ts'
import { AGENT_FOLDER } from '../common/folders.ts'
import { createActivityReader } from './activity.ts'
import type { ClientEvent, End, Job } from './client/protocol.ts'
import { markConversation, restoreConversation, saveConversation } from './kept-conversation.ts'
import { readOutcome } from './outcome.ts'
import { type Facts, OWN_FOLDER, type Setup, SHELL } from './setup.ts'
import { buildShell } from './shell.ts'

/** It holds the protocol's SDK, so no other command loads that. */
export const CLIENT = {
  source: 'lib/harness/backends/acp/client/main.ts',
  bundle: 'dist/lib/acp-client.cjs.br',
}

const CLIENT_IN_VIEW = `${AGENT_FOLDER}/client.cjs`
const JOB_IN_VIEW = `${AGENT_FOLDER}/job.json`

/** The shell command of a hook that has the client judge a tool call. If it crashes, it refuses. */
export function hookCommand({ paths }: LaunchRequest): string {
  const files = [CLIENT_IN_VIEW, JOB_IN_VIEW].map((file) => paths.inside(file))
  return `${shellCommand([findNode(), ...files, 'hook'])} || exit 2`
}

/** Starts Concorde's client in the view, which starts the agent. */
export function launchAgent(setup: Setup, request: LaunchRequest): Launch {
  const { scratch, paths } = request
  const folder = scratch.folder('acp')
  const job = buildJob(setup, request, restoreConversation(request, folder))
  for (const [path, text] of Object.entries(setup.files ?? {}))
    replaceFile(join(folder, path), text, 0o600)
  const shell = scratch.file('bash', buildShell(setup))
  chmodSync(shell, 0o755)
  const client = brotliDecompressSync(readFileSync(installedFile(CLIENT.bundle)))
  const facts: Facts = { startedAt: Date.now(), responses: [], archive: undefined }
  const seen: { sessionId?: string; usage: Partial<Usage>; cost: number; end?: End } = {
    usage: { turns: 0 },
    cost: 0,
  }
  return {
    argv: [findNode(), CLIENT_IN_VIEW, JOB_IN_VIEW],
    input: '',
    // The confinement rewrites these paths by itself.
    env: Object.fromEntries(
      Object.entries(setup.env).map(([name, value]) => [name, paths.toOutside(value)]),
    ),
    mounts: [
      writable(folder, OWN_FOLDER),
      readOnly(shell, SHELL),
      readOnly(scratch.file('client.cjs', client), CLIENT_IN_VIEW),
      readOnly(scratch.file('job.json', JSON.stringify(job)), JOB_IN_VIEW),
    ],
    handleLine(line) {
      const event = parseEvent<ClientEvent>(line)
      if (event?.type === 'session') seen.sessionId = event.id
      if (event?.type === 'turn') facts.responses.push(event.response)
      if (event?.type === 'end') seen.end = event.end
      if (event?.type !== 'usage') return line
      Object.assign(seen, { usage: event.usage, cost: event.sessionCost })
      return undefined
    },
    readActivity: createActivityReader(request.root),
    measureUsage: () => seen.usage,
    isFinished: () => seen.end !== undefined,
    finish(exitCode, stderr) {
      const { archive } = setup.habits
      if (archive)
        facts.archive = readArchive(join(folder, relative(paths.inside(OWN_FOLDER), archive.file)))
      const usage = setup.readUsage?.(seen.usage, facts) ?? seen.usage
      const { sessionId, cost } = seen
      // Until the model has replied, the agent may not have stored the message.
      if (sessionId && usage.turns && (!archive || (seen.end && facts.archive))) {
        saveConversation(request, { folder, places: setup.kept }, { sessionId, cost })
      } else markConversation(request)
      noteUnenforcedBudget(setup, request, usage)
      const end = seen.end ?? { kind: 'exited', how: `was cut off with status ${exitCode}` }
      return readOutcome(setup, end, { usage, facts, stderr })
    },
  }
}

function buildJob({ argv, habits }: Setup, request: LaunchRequest, earlier: Job['earlier']): Job {
  const { root, grant, paths, messages, resultSchema, outputSchema, turnsLeft, budgetLeft } =
    request
  return {
    ...{ ...habits, argv, resultSchema, outputSchema, turnsLeft, budgetLeft },
    root: paths.inside(root),
    prefix: paths.prefix,
    boundary: boundaryOf(grant),
    hasShell: abilitiesOf(grant).hasShell,
    prompt: paths.toInside(messages.join('\n\n')),
    earlier: earlier && { ...earlier, prompt: paths.toInside(earlier.prompt) },
  }
}

/** It is written back on one line, which is how conversations are kept. */
function readArchive(file: string): unknown {
  const archive = isLinked(file)
    ? undefined
    : jsonOrUndefined(readIfPresent(file)?.toString() ?? '')
  if (archive) replaceFile(file, JSON.stringify(archive))
  return redact(archive)
}

function noteUnenforcedBudget(
  { title }: Setup,
  { budgetLeft }: LaunchRequest,
  usage: Partial<Usage>,
) {
  if (budgetLeft === null || !usage.turns || typeof usage.cost_usd === 'number') return
  reportActivity('note', `${title} reported no cost, so the budget did not limit it`)
}
