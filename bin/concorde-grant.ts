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
    at: AT_PARAMETER,
    format: { type: 'string', choices: ['json', 'text'], help: 'How to print the grant.' },
  },
  result: 'grant',

  async run({ modules, type, at, format }, { project }) {
    const specs = await openSpecs(project.root, { at, listing: true })
    const result = await computeGrant(specs, modules, type)
    return { result, text: format === 'text' ? grantText(result) : undefined }
  },
})
