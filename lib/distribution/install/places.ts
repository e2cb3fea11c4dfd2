/** Where the installer puts things, from the project's root. */
import { FRAMEWORK } from '../../base/places.ts'

export const PROTOCOL = '.concorde/protocol'
export const LAUNCHER_ATTRIBUTES = '.concorde/bin/.gitattributes'
export const SKILL = '.claude/skills/concorde/SKILL.md'

/** Names the Concorde that this one was copied from. Git tracks the receipt, so it cannot. */
export const SOURCE_NOTE = `${FRAMEWORK}/source.txt`

/** What only the Python implementation installed. */
export const PYTHON_LEFTOVERS = ['.concorde/tools', '.claude/workflows/concorde-brownfield.js']
