import { TASK_TYPES } from '../lib/base/task-types.ts'
import { AT_PARAMETER, specCommand } from '../lib/spec/command.ts'
import { computeGrant } from '../lib/spec/grant/grant.ts'
import { openSpecs } from '../lib/spec/load/specs.ts'

export default specCommand({
  name: 'grant',
  summary: 'Print what a worker on some Modules may name, read and write',
  parameters: {
    modules: {
      type: 'ids',
      value: 'ID',
      required: true,
      refusal: 'invalid_input',
      help: 'The Modules that the task binds.',
    },
    type: {
      type: 'string',
      required: true,
      choices: TASK_TYPES,
      refusal: 'invalid_task_type',
      help: 'The task type.',
    },
    at: AT_PARAMETER,
  },
  result: 'grant',

  async run({ modules, type, at }, { project }) {
    const specs = await openSpecs(project.root, { at, listing: true })
    return { result: await computeGrant(specs, modules, type) }
  },
})
