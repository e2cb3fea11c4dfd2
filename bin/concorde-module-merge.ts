import { specCommand } from '../lib/spec/command.ts'
import { EDIT_PARAMETERS, ID_PARAMETER } from '../lib/spec/edit/parameters.ts'
import { mergeModule } from '../lib/spec/reshape/merge.ts'
import { replyWith } from '../lib/spec/reshape/reply.ts'
import { reshape } from '../lib/spec/reshape/reshape.ts'

export default specCommand({
  name: 'module merge',
  summary: "Make a Module's files, promises and checks those of another",
  parameters: {
    id: { ...ID_PARAMETER, help: 'The Module that ends.' },
    into: {
      type: 'string',
      required: true,
      value: 'OTHER',
      completes: 'modules',
      help: 'The Module that takes it in.',
    },
    ...EDIT_PARAMETERS,
  },
  result: 'module-reshaped',

  async run({ id, into, format, 'dry-run': isDryRun }, { project: { root } }) {
    const reshaped = await reshape(root, { id, isDryRun }, (draft) => mergeModule(draft, id, into))
    return replyWith(root, reshaped, `Merge ${id} into ${into}`, format)
  },
})
