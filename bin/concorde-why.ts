import { AT_PARAMETER, specCommand } from '../lib/spec/command.ts'
import { TASK_PARAMETERS } from '../lib/spec/grant/parameters.ts'
import { openSpecs } from '../lib/spec/load/specs.ts'
import { projectPath } from '../lib/spec/queries/project-path.ts'
import { whyText } from '../lib/spec/queries/why/text.ts'
import { explainLevel } from '../lib/spec/queries/why/why.ts'

export default specCommand({
  name: 'why',
  summary: "Explain a path's level in a grant, or what would grant it",
  parameters: {
    path: {
      type: 'string',
      position: 'argument',
      value: 'PATH',
      required: true,
      help: 'A file or folder, present or future, from the current folder.',
    },
    ...TASK_PARAMETERS,
    at: AT_PARAMETER,
    format: { type: 'string', choices: ['json', 'text'], help: 'How to print the answer.' },
  },
  result: 'why',

  async run({ path, modules, type, at, format }, { project: { root }, folder }) {
    const inProject = projectPath(root, folder, path)
    const specs = await openSpecs(root, { at, listing: true })
    const result = await explainLevel(specs, inProject, modules, type)
    return {
      target: result.path,
      status: result.level === 'none' ? 'invalid' : 'success',
      result,
      text: format === 'text' ? whyText(result) : undefined,
    }
  },
})
