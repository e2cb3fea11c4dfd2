import { specCommand } from '../lib/spec/command.ts'
import { EDIT_PARAMETERS } from '../lib/spec/edit/parameters.ts'
import { renameModule } from '../lib/spec/reshape/rename.ts'
import { replyWith } from '../lib/spec/reshape/reply.ts'
import { reshape } from '../lib/spec/reshape/reshape.ts'

export default specCommand({
  name: 'module rename',
  summary: 'Give a Module another id or title, and update every reference to it',
  parameters: {
    old: {
      type: 'string',
      position: 'argument',
      required: true,
      completes: 'modules',
      help: 'The id that it has.',
    },
    new: {
      type: 'string',
      position: 'argument',
      required: true,
      completes: 'nothing',
      help: 'Its new id. To change only the title, repeat OLD.',
    },
    title: { type: 'string', help: 'Its new title, as plain text.' },
    ...EDIT_PARAMETERS,
  },
  result: 'module-reshaped',

  async run({ old, new: id, title, format, 'dry-run': isDryRun }, { project: { root } }) {
    const reshaped = await reshape(root, { id: old, isDryRun }, (draft) =>
      renameModule(draft, old, id, title),
    )
    return replyWith(
      root,
      reshaped,
      old === id ? `Retitle ${id}` : `Rename ${old} to ${id}`,
      format,
    )
  },
})
