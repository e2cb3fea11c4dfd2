import { AT_PARAMETER, specCommand } from '../lib/spec/command.ts'
import { openSpecs } from '../lib/spec/load/specs.ts'
import { impactOf } from '../lib/spec/queries/impact.ts'
import { projectPath } from '../lib/spec/queries/project-path.ts'

export default specCommand({
  name: 'impact',
  summary: 'Tell which Modules a change to some paths concerns',
  parameters: {
    paths: {
      type: 'list',
      position: 'argument',
      value: 'PATH',
      required: true,
      help: 'Files or folders, present or future, from the current folder.',
    },
    at: AT_PARAMETER,
  },
  result: 'impact',

  async run({ paths, at }, { project: { root }, folder }) {
    const inProject = paths.map((path) => projectPath(root, folder, path))
    return { result: await impactOf(await openSpecs(root, { at }), inProject) }
  },
})
