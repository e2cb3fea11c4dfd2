/** How much a check may print, be it a Module's or a merge's. */
import { inMebibytes, MIB } from '../base/files/sizes.ts'

/** A longer log is cut, and keeps only its last words of the rest. */
export const LONGEST_LOG = 64 * MIB
export const CUT_MARK = '\n[cut by Concorde]\n'

/** A check that prints more is stopped, and has failed. */
export const MOST_PRINTED = 256 * MIB
export const FLOODED = `was stopped for printing over ${inMebibytes(MOST_PRINTED)}`
