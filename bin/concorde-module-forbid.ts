import { specCommand } from '../lib/spec/command.ts'
import {
  MODULE_PARAMETER,
  OTHERS_PARAMETER,
  PACKAGE_PARAMETER,
  TIGHTEN_PARAMETERS,
} from '../lib/spec/edit/parameters.ts'
import { planForbid } from '../lib/spec/edit/rules/bans.ts'
import { editRules } from '../lib/spec/edit/rules/edit-rules.ts'

export default specCommand({
  name: 'module forbid',
  summary: 'Forbid a Module to import another Module or an outside package',
  parameters: {
    module: MODULE_PARAMETER,
    others: { ...OTHERS_PARAMETER, help: 'The Modules that it must not import, by id or by path.' },
    package: { ...PACKAGE_PARAMETER, help: 'The outside packages that it must not import.' },
    reason: {
      type: 'string',
      value: 'TEXT',
      required: true,
      help: 'Why. Each finding quotes this.',
    },
    except: {
      type: 'ids',
      value: 'MODULE',
      completes: 'modules',
      help: 'Modules inside it that may import these all the same.',
    },
    ...TIGHTEN_PARAMETERS,
  },
  result: 'rules-edited',

  run: (input, context) => editRules(context, input, (edit) => planForbid(edit, input)),
})
