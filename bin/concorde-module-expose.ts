import { specCommand } from '../lib/spec/command.ts'
import {
  MODULE_PARAMETER,
  PATHS_PARAMETER,
  TIGHTEN_PARAMETERS,
} from '../lib/spec/edit/parameters.ts'
import { editRules } from '../lib/spec/edit/rules/edit-rules.ts'
import { planExpose } from '../lib/spec/edit/rules/interfaces.ts'

export default specCommand({
  name: 'module expose',
  summary: 'Name the only files of a Module that other Modules may import',
  parameters: {
    module: MODULE_PARAMETER,
    paths: {
      ...PATHS_PARAMETER,
      help: 'Files, folders or patterns to add to its interface, from the current folder.',
    },
    all: {
      type: 'switch',
      help: 'Remove the interface, so that every file may be imported again.',
    },
    none: { type: 'switch', help: 'Let other Modules import no file.' },
    ...TIGHTEN_PARAMETERS,
  },
  result: 'rules-edited',

  run: (input, context) => editRules(context, input, (edit) => planExpose(edit, input)),
})
