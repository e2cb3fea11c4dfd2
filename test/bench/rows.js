import { DISPATCHER } from '../support/concorde.js'
import { keyOf } from './generate.js'

/** The number of Modules in each project. Each Module binds 30 files. */
export const SIZES = { small: 30, large: 1000 }

const NODE = { name: 'node -e 0', argv: ['node', '-e', '0'] }
const COPY = { name: 'cp -a', argv: ['cp', '-a', '.', '../copy'], prepare: 'rm -rf ../copy' }

const task = ['--modules', `module.${keyOf(17)}`, '--type', 'implement']
const version = [DISPATCHER, '--version']
const grant = [DISPATCHER, 'grant', ...task]
const sandbox = [DISPATCHER, 'sandbox', ...task, '--', 'true']

/** `ratio` is the most that a row may take, in times of its peer; `megabytes` its peak memory. */
export const ROWS = [
  { name: 'version', size: 'small', argv: version, peer: NODE, ratio: 1.4, runs: 60 },
  { name: 'grant', size: 'small', argv: grant, peer: NODE, ratio: 3, runs: 60 },
  { name: 'sandbox', size: 'small', argv: sandbox, peer: NODE, ratio: 6, runs: 40 },
  { name: 'grant', size: 'large', argv: grant, peer: NODE, ratio: 10, runs: 20, megabytes: 250 },
  { name: 'sandbox', size: 'large', argv: sandbox, peer: COPY, ratio: 0.3, runs: 10 },
]
