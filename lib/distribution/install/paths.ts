/** Where the installer puts things, from the project's root. */
import { FRAMEWORK } from '../../base/project/file-names.ts'

export const PROTOCOL = '.concorde/protocol'
export const LAUNCHER_ATTRIBUTES = '.concorde/bin/.gitattributes'
export const SKILL = '.claude/skills/concorde/SKILL.md'

/** The copy of the running Concorde. Linters and test runners enter no folder named node_modules. */
export const PACKAGE = `${FRAMEWORK}/node_modules/concorde`

/** A link to the copy's bundles. The launcher on a branch from 0.1.0 uses this path. */
export const BUNDLES_LINK = `${FRAMEWORK}/dist`

/** Keeps .concorde/ out of a package that has no list of its files. */
export const NPM_IGNORE = '.concorde/.npmignore'

/** Holds the path that the installation was copied from. The receipt cannot, because Git tracks it. */
export const SOURCE_PATH_FILE = `${FRAMEWORK}/source.txt`

/** What only the Python implementation installed. */
export const PYTHON_ONLY_FILES = ['.concorde/tools', '.claude/workflows/concorde-brownfield.js']
