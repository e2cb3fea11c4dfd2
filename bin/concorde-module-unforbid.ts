import { specCommand } from '../lib/spec/command.ts'
import {
  EDIT_PARAMETERS,
  MODULE_PARAMETER,
  OTHERS_PARAMETER,
  PACKAGE_PARAMETER,
} from '../lib/spec/edit/parameters.ts'
import { planUnforbid } from '../lib/spec/edit/rules/bans.ts'
import { editRules } from '../lib/spec/edit/rules/edit-rules.ts'

export default specCommand({
  name: 'module unforbid',
  summary: 'Lift a ban on a Module or an outside package',
  parameters: {
    module: MODULE_PARAMETER,
    others: {
      ...OTHERS_PARAMETER,
      help: 'The Modules that it may import again, by id or by path.',
    },
    package: { ...PACKAGE_PARAMETER, help: 'The outside packages that it may import again.' },
    ...EDIT_PARAMETERS,
  },
  result: 'rules-edited',

  run: (input, context) => editRules(context, input, (edit) => planUnforbid(edit, input)),
})
