import { ALLOW_PARAMETER, withAllowed } from '../lib/cli/allow.ts'
import { AT_PARAMETER, specCommand } from '../lib/spec/command.ts'
import { computeGrant } from '../lib/spec/grant/grant.ts'
import { TASK_PARAMETERS } from '../lib/spec/grant/parameters.ts'
import { openSpecs } from '../lib/spec/load/specs.ts'
import { grantText } from '../lib/spec/queries/grant-text.ts'

export default specCommand({
  name: 'grant',
  summary: 'Print what a worker on some Modules may name, read and write',
  parameters: {
    ...TASK_PARAMETERS,
    allow: ALLOW_PARAMETER,
    at: AT_PARAMETER,
    format: { type: 'string', choices: ['json', 'text'], help: 'How to print the grant.' },
  },
  result: 'grant',

  async run({ modules, type, allow, at, format }, { project }) {
    const specs = await openSpecs(project.root, { at, listing: true })
    const result = withAllowed(await computeGrant(specs, modules, type), allow)
    return { result, text: format === 'text' ? grantText(result) : undefined }
  },
})
