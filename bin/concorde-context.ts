import { AT_PARAMETER, specCommand } from '../lib/spec/command.ts'
import { openSpecs } from '../lib/spec/load/specs.ts'
import { buildContext } from '../lib/spec/queries/context.ts'

export default specCommand({
  name: 'context',
  summary: 'Print the documents and terms that work on a Module needs',
  parameters: {
    id: {
      type: 'string',
      position: 'argument',
      value: 'ID',
      required: true,
      help: 'A Module, or a scenario, which stands for its owner.',
    },
    at: AT_PARAMETER,
    format: { type: 'string', choices: ['json', 'markdown'], help: 'How to print the context.' },
  },
  result: 'context',

  async run({ id, at, format }, { project }) {
    const { context, markdown } = await buildContext(await openSpecs(project.root, { at }), id)
    return { target: id, result: context, text: format === 'markdown' ? markdown : undefined }
  },
})
