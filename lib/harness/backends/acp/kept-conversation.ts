import { isUtf8 } from 'node:buffer'
import { lstatSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import retryMessage from '../../../../share/prompts/harness/retry.md'
import {
  isLinked,
  listIfPresent,
  readIfPresent,
  replaceFile,
  statIfPresent,
  unlessUnreadable,
} from '../../../base/files/files.ts'
import { MIB } from '../../../base/files/sizes.ts'
import { isObject, jsonOrUndefined } from '../../../base/json/json.ts'
import { knownSecrets } from '../../../base/secrets/known.ts'
import type { LaunchRequest } from '../common/backend.ts'
import { rewriteSession } from '../common/session-paths.ts'
import type { Job } from './client/protocol.ts'

const STATE = 'session.jsonl'
const FILES = 'agent'
const MAX_KEPT_BYTES = 64 * MIB
const CACHES = ['.cache', '.npm', 'node_modules']

interface State {
  sessionId: string
  cost: number
  /** How many of the worker's messages the session has. */
  heard: number
}

/** Copies the agent's session files into `folder`, and says what the session has yet to be told. */
export function restoreConversation(request: LaunchRequest, folder: string): Job['earlier'] {
  const state = jsonOrUndefined(readIfPresent(join(request.conversation, STATE))?.toString() ?? '')
  if (!isObject(state) || typeof state.sessionId !== 'string') return undefined
  const kept = join(request.conversation, FILES)
  for (const path of listFiles(kept, '')) {
    const bytes = readFileSync(join(kept, path))
    const text = isUtf8(bytes) && rewriteSession(bytes.toString(), request.paths, 'toInside')
    replaceFile(join(folder, path), text || bytes)
  }
  const unheard = withoutRetries(request.messages).slice(Number(state.heard))
  const prompt = (unheard.length > 0 ? unheard : request.messages.slice(-1)).join('\n\n')
  return { sessionId: state.sessionId, cost: Number(state.cost) || 0, prompt }
}

/** Replaces the kept conversation with the files below `places` in `folder`, without known secrets. */
export function saveConversation(
  { conversation, messages, paths }: LaunchRequest,
  { folder, places }: { folder: string; places: string[] },
  session: Omit<State, 'heard'>,
): void {
  const kept = join(conversation, FILES)
  rmSync(kept, { recursive: true, force: true })
  let room = MAX_KEPT_BYTES
  // The agent could have put a link to a file outside the sandbox on the way.
  const own = places.filter((place) => !isLinked(join(folder, place)))
  for (const path of own.flatMap((place) => listFiles(folder, place))) {
    const size = lstatSync(join(folder, path)).size
    const bytes = size <= room && unlessUnreadable(() => readFileSync(join(folder, path)))
    if (!bytes) continue
    room -= size
    const clean = knownSecrets().redactBytes(bytes)
    // Redaction would break a database, so one that holds a secret is left behind.
    if (isUtf8(bytes))
      replaceFile(join(kept, path), rewriteSession(clean.toString(), paths, 'toOutside'))
    else if (clean.equals(bytes)) replaceFile(join(kept, path), bytes)
  }
  const state: State = { ...session, heard: withoutRetries(messages).length }
  replaceFile(join(conversation, STATE), `${JSON.stringify(state)}\n`)
}

/** For a launch that left no session. A later round then goes on from the one before, or starts anew. */
export function markConversation({ conversation }: LaunchRequest): void {
  if (!statIfPresent(join(conversation, STATE))) replaceFile(join(conversation, STATE), '{}\n')
}

/** Later rounds do not list these. */
function withoutRetries(messages: string[]): string[] {
  return messages.filter((message) => message !== retryMessage)
}

function listFiles(top: string, path: string): string[] {
  const stats = statIfPresent(join(top, path))
  if (!stats?.isDirectory()) return stats?.isFile() ? [path] : []
  return (unlessUnreadable(() => listIfPresent(join(top, path))) ?? [])
    .filter(({ name }) => !CACHES.includes(name))
    .flatMap(({ name }) => listFiles(top, join(path, name)))
}
