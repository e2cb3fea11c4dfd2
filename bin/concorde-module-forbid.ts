import { specCommand } from '../lib/spec/command.ts'
import { planForbid } from '../lib/spec/edit/rules/bans.ts'
import {
  editRules,
  MODULE_PARAMETER,
  TIGHTEN_PARAMETERS,
} from '../lib/spec/edit/rules/edit-rules.ts'

export default specCommand({
  name: 'module forbid',
  summary: 'Forbid a Module to import another Module or an outside package',
  parameters: {
    module: MODULE_PARAMETER,
    others: {
      type: 'list',
      position: 'argument',
      value: 'OTHER',
      completes: 'modules',
      help: 'The Modules that it must not import, by id or by path.',
    },
    package: {
      type: 'ids',
      value: 'NAME',
      completes: 'nothing',
      help: 'The outside packages that it must not import.',
    },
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
