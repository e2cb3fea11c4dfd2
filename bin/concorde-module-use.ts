import { specCommand } from '../lib/spec/command.ts'
import {
  MODULE_PARAMETER,
  OTHERS_PARAMETER,
  TIGHTEN_PARAMETERS,
} from '../lib/spec/edit/parameters.ts'
import { editRules } from '../lib/spec/edit/rules/edit-rules.ts'
import { planUse } from '../lib/spec/edit/rules/uses.ts'

export default specCommand({
  name: 'module use',
  summary: 'Let a Module import another, freely or only in tests or for types',
  parameters: {
    module: MODULE_PARAMETER,
    others: {
      ...OTHERS_PARAMETER,
      required: true,
      help: 'The Modules that it uses, by id or by path.',
    },
    only: {
      type: 'string',
      value: 'KIND',
      choices: ['tests', 'types'],
      help: 'Allow only imports from tests, or only imports of types.',
    },
    reason: { type: 'string', value: 'TEXT', help: 'What it needs from there, for its Spec.' },
    ...TIGHTEN_PARAMETERS,
  },
  result: 'rules-edited',

  run: (input, context) => editRules(context, input, (edit) => planUse(edit, input.others, input)),
})
