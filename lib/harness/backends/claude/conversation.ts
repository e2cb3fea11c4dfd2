import { randomUUID } from 'node:crypto'
import { readFileSync, writeFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import { listIfPresent, replaceFile } from '../../../base/files/files.ts'
import { redact } from '../../../base/secrets/known.ts'
import type { LaunchRequest } from '../common/backend.ts'
import { restoreOutputs, saveOutputs } from '../common/saved-outputs.ts'
import { rewriteSession } from '../common/session-paths.ts'

/**
 * These lines are removed, or a resumed session would count the cost of earlier rounds against its
 * budget.
 */
const COST_SO_FAR = /^\{"type":"cost-state".*\n/gm

const OUTPUTS = 'tool-results'

/**
 * Keeps Claude Code's session file and saved tool outputs between launches, and nothing else of its
 * configuration.
 */
export class Conversation {
  readonly id: string
  readonly isResumed: boolean
  /** Where Claude Code saves long tool outputs, relative to its configuration folder. */
  readonly outputs: string
  readonly #request: LaunchRequest
  readonly #projects: string

  /** Puts the kept session, if there is one, where Claude Code will look for it in `config`. */
  constructor(request: LaunchRequest, config: string) {
    const kept = listIfPresent(request.conversation).find(({ name }) =>
      name.endsWith('.jsonl'),
    )?.name
    this.#request = request
    this.#projects = join(config, 'projects')
    this.id = kept ? basename(kept, '.jsonl') : randomUUID()
    this.isResumed = kept !== undefined
    const root = request.paths.inside(request.root)
    const folder = join('projects', root.replace(/[^A-Za-z0-9]/g, '-').slice(0, 200))
    this.outputs = join(folder, this.id, OUTPUTS)
    restoreOutputs(request, join(config, this.outputs))
    if (!kept) return
    const session = readFileSync(join(request.conversation, kept), 'utf8')
    writeFileSync(join(config, folder, kept), rewriteSession(session, request.paths, 'toInside'))
  }

  /** Returns the text of the session. */
  save(): string {
    let session = ''
    const name = `${this.id}.jsonl`
    for (const folder of listIfPresent(this.#projects).filter((entry) => entry.isDirectory())) {
      const path = join(this.#projects, folder.name)
      saveOutputs(this.#request, join(path, this.id, OUTPUTS))
      if (!listIfPresent(path).some((entry) => entry.name === name && entry.isFile())) continue
      const text = readFileSync(join(path, name), 'utf8').replace(COST_SO_FAR, '')
      session = redact(rewriteSession(text, this.#request.paths, 'toOutside'))
      replaceFile(join(this.#request.conversation, name), session)
    }
    return session
  }
}
