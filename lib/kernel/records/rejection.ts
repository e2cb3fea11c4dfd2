/** Why an Operation did not accept a round that had ended well. It lies beside the round's trace.json. */
import { join } from 'node:path'
import linkShape from '#schemas/link'
import type { Link } from '../../base/errors/refusal.ts'
import { ignoreFullDisk } from '../../base/files/disk-space.ts'
import { replaceJson } from '../../base/files/files.ts'
import { readRecord, unlessDamaged } from '../../base/files/stored.ts'
import { redact } from '../../base/secrets/known.ts'

const FILE = 'rejection.json'

export function saveRejection(roundFolder: string, error: Link): void {
  ignoreFullDisk(() => replaceJson(join(roundFolder, FILE), redact(error)))
}

export function readRejection(roundFolder: string): Link | undefined {
  return unlessDamaged(() => readRecord(join(roundFolder, FILE), linkShape))
}
