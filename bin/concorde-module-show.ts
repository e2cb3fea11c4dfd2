import { AT_PARAMETER, specCommand } from '../lib/spec/command.ts'
import { ID_PARAMETER } from '../lib/spec/edit/parameters.ts'
import { openSpecs } from '../lib/spec/load/specs.ts'
import { showModule } from '../lib/spec/queries/module.ts'
import { moduleText } from '../lib/spec/queries/module-text.ts'

export default specCommand({
  name: 'module show',
  summary: "Print a Module's relations, documents, code, promises and terms",
  parameters: {
    id: ID_PARAMETER,
    at: AT_PARAMETER,
    format: { type: 'string', choices: ['json', 'text'], help: 'How to print the Module.' },
  },
  result: 'module-shown',

  async run({ id, at, format }, { project }) {
    const result = await showModule(await openSpecs(project.root, { at }), id)
    return { target: id, result, text: format === 'text' ? moduleText(result) : undefined }
  },
})
