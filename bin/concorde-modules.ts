import { AT_PARAMETER, specCommand } from '../lib/spec/command.ts'
import { openSpecs } from '../lib/spec/load/specs.ts'
import { listModules } from '../lib/spec/queries/modules.ts'
import { modulesTree } from '../lib/spec/queries/modules-tree.ts'

export default specCommand({
  name: 'modules',
  summary: "List the project's Modules",
  parameters: {
    modules: { type: 'ids', value: 'ID', help: 'Only these Modules.' },
    dependents: { type: 'switch', help: 'Also those that use them, directly or through others.' },
    files: { type: 'switch', help: 'Add the files that each Module binds.' },
    at: AT_PARAMETER,
    format: { type: 'string', choices: ['json', 'tree'], help: 'How to print the Modules.' },
  },
  result: 'modules',

  async run(query, { project }) {
    const specs = await openSpecs(project.root, { at: query.at, listing: query.files })
    const modules = await listModules(specs, query)
    return { result: { modules }, text: query.format === 'tree' ? modulesTree(modules) : undefined }
  },
})
