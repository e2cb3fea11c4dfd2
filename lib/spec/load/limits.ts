import { type Location, Refusal } from '../../base/errors/refusal.ts'
import { isSettingsFile, repairRemedy } from '../../base/text/repair-remedy.ts'

const MIB = 1024 * 1024

/**
 * Limits on what Concorde reads. Each is far above real use, and a project at the limit still loads in
 * seconds.
 */
const LIMITS = {
  readingBytes: { most: 8 * MIB, unit: 'bytes in a reading', remedy: 'Split the document.' },
  fileBytes: {
    most: 32 * MIB,
    unit: 'bytes in a file',
    remedy: 'Shorten the file, or restore it from Git if a tool made it this large.',
  },
  modules: { most: 20_000, unit: 'Modules', remedy: 'Merge Modules, or split the project.' },
  documents: { most: 100_000, unit: 'documents', remedy: 'Merge documents, or split the project.' },
} as const

export function requireWithin(limit: keyof typeof LIMITS, amount: number, location: Location) {
  const { most, unit, remedy } = LIMITS[limit]
  if (amount <= most) return
  const detail = `Concorde reads at most ${most} ${unit}, but there are ${amount}`
  const { path = '' } = location
  const isDamage = limit === 'fileBytes' && isSettingsFile(path)
  throw new Refusal({
    code: 'limit_exceeded',
    detail,
    remedy: isDamage ? repairRemedy(path) : remedy,
    location,
  })
}
