/**
 * Agents save long tool outputs as files. They are kept between rounds, because the conversation
 * refers to them.
 */

import { cpSync, existsSync, lstatSync, mkdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { isLinked, listIfPresent, replaceFile } from '../../../base/files/files.ts'
import { MIB } from '../../../base/files/sizes.ts'
import { redact } from '../../../base/secrets/known.ts'
import type { LaunchRequest } from './backend.ts'

const KEPT_FOLDER = 'outputs'

/** For each worker. Outputs beyond this limit are lost when their round ends. */
const MAX_KEPT_BYTES = 32 * MIB

export function restoreOutputs({ conversation }: LaunchRequest, folder: string): void {
  const kept = join(conversation, KEPT_FOLDER)
  mkdirSync(folder, { recursive: true })
  if (existsSync(kept)) cpSync(kept, folder, { recursive: true })
}

export function saveOutputs({ conversation, paths }: LaunchRequest, folder: string): void {
  // The sandboxed agent could have replaced this folder with a link to a file outside the sandbox.
  if (isLinked(folder)) return
  const kept = join(conversation, KEPT_FOLDER)
  const sizeOf = (parent: string, name: string) => lstatSync(join(parent, name)).size
  let room = listIfPresent(kept).reduce(
    (left, { name }) => left - sizeOf(kept, name),
    MAX_KEPT_BYTES,
  )
  for (const { name } of listIfPresent(folder).filter((entry) => entry.isFile())) {
    if (existsSync(join(kept, name)) || sizeOf(folder, name) > room) continue
    room -= sizeOf(folder, name)
    replaceFile(join(kept, name), redact(paths.toOutside(readFileSync(join(folder, name), 'utf8'))))
  }
}
