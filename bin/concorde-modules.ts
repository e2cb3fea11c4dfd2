import { usageError } from '../lib/base/errors/refusal.ts'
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
    fit: {
      type: 'switch',
      help: 'Show from the Git history which Modules keep changing together.',
    },
    commits: {
      type: 'number',
      value: 'N',
      minimum: 1,
      whole: true,
      help: 'With --fit: read the last N commits, and not 1,000.',
    },
    format: {
      type: 'string',
      choices: ['json', 'tree', 'text'],
      help: 'How to print the Modules.',
    },
  },
  result: 'modules',

  async run(query, { project }) {
    if (query.commits !== undefined && !query.fit) {
      throw usageError('--commits matters only to --fit', 'Add --fit, or leave out --commits.')
    }
    const specs = await openSpecs(project.root, { at: query.at, listing: query.files })
    const modules = await listModules(specs, query)
    const format = query.format ?? (query.fit && process.stdout.isTTY ? 'text' : 'json')
    if (!query.fit)
      return { result: { modules }, text: format === 'json' ? undefined : modulesTree(modules) }
    const [{ measureFit }, { fitText }] = [
      await import('../lib/spec/fit/fit.ts'),
      await import('../lib/spec/fit/text.ts'),
    ]
    const fit = await measureFit(
      specs,
      modules.map(({ id }) => id),
      query.commits,
    )
    return { result: { modules, fit }, text: format === 'json' ? undefined : fitText(fit) }
  },
})
