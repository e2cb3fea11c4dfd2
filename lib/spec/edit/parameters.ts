/** The flags and arguments that the `module` commands share. */
import type { Parameters } from '../../cli/declaration.ts'
import { TERMINAL_FORMAT_PARAMETER } from '../../cli/text/layout.ts'

export const ID_PARAMETER = {
  type: 'string',
  position: 'argument',
  value: 'ID',
  required: true,
  help: 'The Module.',
} as const

export const MODULE_PARAMETER = {
  ...ID_PARAMETER,
  value: 'MODULE',
  completes: 'modules',
  help: 'The Module, by its id or by a path that it owns.',
} as const

/** Each command adds its own help to these three. */
export const OTHERS_PARAMETER = {
  type: 'list',
  position: 'argument',
  value: 'OTHER',
  completes: 'modules',
} as const
export const PATHS_PARAMETER = { type: 'list', position: 'argument', value: 'PATH' } as const
export const PACKAGE_PARAMETER = { type: 'ids', value: 'NAME' } as const

export const EDIT_PARAMETERS = {
  'dry-run': { type: 'switch', help: 'Print what would change, and write nothing.' },
  format: TERMINAL_FORMAT_PARAMETER,
} as const satisfies Parameters

export const TIGHTEN_PARAMETERS = {
  'accept-existing': {
    type: 'switch',
    help: 'List in .concorde/drift.json the existing imports that this makes wrong.',
  },
  ...EDIT_PARAMETERS,
} as const satisfies Parameters
