import { specCommand } from '../lib/spec/command.ts'
import { EDIT_PARAMETERS } from '../lib/spec/edit/parameters.ts'
import { projectPath } from '../lib/spec/queries/project-path.ts'
import { addModule } from '../lib/spec/reshape/add.ts'
import { replyWith } from '../lib/spec/reshape/reply.ts'
import { reshape } from '../lib/spec/reshape/reshape.ts'

export default specCommand({
  name: 'module add',
  summary: 'Add a Module, and move some files to it',
  parameters: {
    id: {
      type: 'string',
      position: 'argument',
      completes: 'nothing',
      required: true,
      help: 'The id of the new Module, such as module.billing.',
    },
    title: { type: 'string', required: true, help: 'Its title, as plain text.' },
    parent: {
      type: 'string',
      value: 'ID',
      help: 'The Module that contains it; by default the root.',
    },
    bind: {
      type: 'list',
      value: 'PATH...',
      help: 'The files and folders that it binds, from the current folder.',
    },
    uses: { type: 'ids', value: 'ID', help: 'The Modules that it uses.' },
    'follow-imports': {
      type: 'switch',
      help: 'Also add and remove each `uses` as the imports require.',
    },
    ...EDIT_PARAMETERS,
  },
  result: 'module-added',

  async run({ bind, format, 'dry-run': isDryRun, ...input }, { project: { root }, folder }) {
    const { id, title, parent, uses } = input
    const paths = bind.map((path) => projectPath(root, folder, path))
    const reshaped = await reshape(
      root,
      { id, isDryRun, keepsUses: !input['follow-imports'] },
      (draft) => addModule(draft, { id, title, parent, paths, uses }),
    )
    const result = { ...reshaped.value, changes: reshaped.result }
    return { ...replyWith(root, reshaped, `Add ${id}`, format), result }
  },
})
