import { specCommand } from '../lib/spec/command.ts'
import { EDIT_PARAMETERS, ID_PARAMETER, PATHS_PARAMETER } from '../lib/spec/edit/parameters.ts'
import { projectPath } from '../lib/spec/queries/project-path.ts'
import { replyWith } from '../lib/spec/reshape/reply.ts'
import { reshape } from '../lib/spec/reshape/reshape.ts'
import { splitModule } from '../lib/spec/reshape/split.ts'

export default specCommand({
  name: 'module split',
  summary: "Make new Modules of a Module's folders and files",
  parameters: {
    id: { ...ID_PARAMETER, help: 'The Module to divide.' },
    paths: {
      ...PATHS_PARAMETER,
      help: 'Make a Module of each, named after it. With no PATH and no --into, of each subfolder.',
    },
    into: {
      type: 'pairs',
      value: 'NEW PATH',
      help: 'Give PATH to a new Module with the id NEW. To give it more, repeat NEW.',
    },
    promise: {
      type: 'pairs',
      value: 'PROMISE NEW',
      help: 'Move the promise with this id to the new Module NEW.',
    },
    parent: {
      type: 'string',
      value: 'ID',
      help: 'The Module that contains the new ones; by default the divided one.',
    },
    ...EDIT_PARAMETERS,
  },
  result: 'module-reshaped',

  async run({ id, parent, format, 'dry-run': isDryRun, ...input }, { project: { root }, folder }) {
    const paths = input.paths.map((path) => projectPath(root, folder, path))
    const into = input.into.map(([id, path]): [string, string] => [
      id,
      projectPath(root, folder, path),
    ])
    const reshaped = await reshape(root, { id, isDryRun }, (draft) =>
      splitModule(draft, { id, paths, into, promises: input.promise, parent }),
    )
    return replyWith(root, reshaped, `Split ${id}`, format)
  },
})
