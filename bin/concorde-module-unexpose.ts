import { specCommand } from '../lib/spec/command.ts'
import {
  MODULE_PARAMETER,
  PATHS_PARAMETER,
  TIGHTEN_PARAMETERS,
} from '../lib/spec/edit/parameters.ts'
import { editRules } from '../lib/spec/edit/rules/edit-rules.ts'
import { planUnexpose } from '../lib/spec/edit/rules/interfaces.ts'

export default specCommand({
  name: 'module unexpose',
  summary: "Take files out of a Module's interface",
  parameters: {
    module: MODULE_PARAMETER,
    paths: {
      ...PATHS_PARAMETER,
      required: true,
      help: 'Files, folders or patterns that its interface lists, from the current folder.',
    },
    ...TIGHTEN_PARAMETERS,
  },
  result: 'rules-edited',

  run: (input, context) => editRules(context, input, (edit) => planUnexpose(edit, input.paths)),
})
