/** Where the installer puts things, from the project's root. */
import { FRAMEWORK } from '../../base/project/file-names.ts'

export const PROTOCOL = '.concorde/protocol'
export const LAUNCHER_ATTRIBUTES = '.concorde/bin/.gitattributes'
export const SKILL = '.claude/skills/concorde/SKILL.md'

/** The copy of the running Concorde. Linters and test runners enter no folder named node_modules. */
export const PACKAGE = `${FRAMEWORK}/node_modules/concorde`

/** A link to the copy's bundles. The launchers and sessions of older branches name this path. */
export const BUNDLES = `${FRAMEWORK}/dist`

/** Keeps .concorde/ out of a package that has no list of its files. */
export const NPM_IGNORE = '.concorde/.npmignore'

/** Names the Concorde that this one was copied from. Git tracks the receipt, so it cannot. */
export const SOURCE_NOTE = `${FRAMEWORK}/source.txt`

/** What only the Python implementation installed. */
export const PYTHON_LEFTOVERS = ['.concorde/tools', '.claude/workflows/concorde-brownfield.js']
