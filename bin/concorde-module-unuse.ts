import { specCommand } from '../lib/spec/command.ts'
import {
  MODULE_PARAMETER,
  OTHERS_PARAMETER,
  TIGHTEN_PARAMETERS,
} from '../lib/spec/edit/parameters.ts'
import { editRules } from '../lib/spec/edit/rules/edit-rules.ts'
import { planUnuse } from '../lib/spec/edit/rules/uses.ts'

export default specCommand({
  name: 'module unuse',
  summary: 'Take back that a Module uses another',
  parameters: {
    module: MODULE_PARAMETER,
    others: {
      ...OTHERS_PARAMETER,
      required: true,
      help: 'The Modules that it no longer uses, by id or by path.',
    },
    ...TIGHTEN_PARAMETERS,
  },
  result: 'rules-edited',

  run: (input, context) => editRules(context, input, (edit) => planUnuse(edit, input.others)),
})
