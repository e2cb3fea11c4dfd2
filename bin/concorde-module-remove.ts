import { specCommand } from '../lib/spec/command.ts'
import { removeModule } from '../lib/spec/reshape/remove.ts'
import { RESHAPE_PARAMETERS, replyWith } from '../lib/spec/reshape/reply.ts'
import { reshape } from '../lib/spec/reshape/reshape.ts'

export default specCommand({
  name: 'module remove',
  summary: "Delete a Module's Spec, and give its files to its parent",
  parameters: {
    id: { type: 'string', position: 'argument', required: true, value: 'ID', help: 'The Module.' },
    ...RESHAPE_PARAMETERS,
  },
  result: 'module-reshaped',

  async run({ id, format, 'dry-run': isDryRun }, { project: { root } }) {
    const reshaped = await reshape(root, { id, isDryRun }, (draft) => removeModule(draft, id))
    return replyWith(root, reshaped, `Remove ${id}`, format)
  },
})
