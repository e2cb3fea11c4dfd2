import { specCommand } from '../lib/spec/command.ts'
import { EDIT_PARAMETERS, ID_PARAMETER } from '../lib/spec/edit/parameters.ts'
import { removeModule } from '../lib/spec/reshape/remove.ts'
import { replyWith } from '../lib/spec/reshape/reply.ts'
import { reshape } from '../lib/spec/reshape/reshape.ts'

export default specCommand({
  name: 'module remove',
  summary: "Delete a Module's Spec, and give its files to its parent",
  parameters: {
    id: ID_PARAMETER,
    ...EDIT_PARAMETERS,
  },
  result: 'module-reshaped',

  async run({ id, format, 'dry-run': isDryRun }, { project: { root } }) {
    const reshaped = await reshape(root, { id, isDryRun }, (draft) => removeModule(draft, id))
    return replyWith(root, reshaped, `Remove ${id}`, format)
  },
})
