import { specCommand } from '../lib/spec/command.ts'
import { EDIT_PARAMETERS, ID_PARAMETER, PATHS_PARAMETER } from '../lib/spec/edit/parameters.ts'
import { projectPath } from '../lib/spec/queries/project-path.ts'
import { replyWith } from '../lib/spec/reshape/reply.ts'
import { reshape } from '../lib/spec/reshape/reshape.ts'
import { movePaths } from '../lib/spec/reshape/steps/move-paths.ts'

export default specCommand({
  name: 'module bind',
  summary: 'Move files and folders to a Module, from whichever has them',
  parameters: {
    id: { ...ID_PARAMETER, help: 'The Module that takes them.' },
    paths: {
      ...PATHS_PARAMETER,
      required: true,
      help: 'The files and folders, from the current folder.',
    },
    ...EDIT_PARAMETERS,
  },
  result: 'module-reshaped',

  async run({ id, format, 'dry-run': isDryRun, ...input }, { project: { root }, folder }) {
    const paths = input.paths.map((path) => projectPath(root, folder, path))
    const reshaped = await reshape(root, { id, isDryRun }, (draft) =>
      movePaths(draft, [{ module: draft.module(id).id, paths }]),
    )
    return replyWith(root, reshaped, `Move files to ${id}`, format)
  },
})
