import { commitHint } from '../lib/cli/text/commit-hint.ts'
import { specCommand } from '../lib/spec/command.ts'
import { addModule } from '../lib/spec/edit/add-module.ts'
import { projectPath } from '../lib/spec/queries/project-path.ts'

export default specCommand({
  name: 'module add',
  summary: 'Add a Module, and move some paths to it from its parent',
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
  },
  result: 'module-added',

  async run({ id, title, parent, bind, uses }, { project: { root }, folder }) {
    const paths = bind.map((path) => projectPath(root, folder, path))
    const { result, artifacts } = await addModule(root, { id, title, parent, paths, uses })
    const notes = result.removed.map(
      (realization) => `${realization} has no entries left and is removed. Its prose remains.`,
    )
    const message = [...notes, commitHint(root, artifacts, `Add ${id}`)].join('\n')
    return { target: id, result, artifacts, message }
  },
})
