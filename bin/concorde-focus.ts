import { usageError } from '../lib/base/errors/refusal.ts'
import { readPresentFocus } from '../lib/base/project/focus.ts'
import { ALLOW_PARAMETER } from '../lib/cli/allow.ts'
import { TERMINAL_FORMAT_PARAMETER, wantsText } from '../lib/cli/text/layout.ts'
import { specCommand } from '../lib/spec/command.ts'
import { adviseOnHooks, clearFocus, NO_FOCUS, setFocus } from '../lib/spec/guard/set-focus.ts'
import { formatFocus } from '../lib/spec/guard/text.ts'

export default specCommand({
  name: 'focus',
  summary: 'Hold the agent that you use to the Modules that you are working on',
  parameters: {
    names: {
      type: 'list',
      position: 'argument',
      value: 'PATH|MODULE',
      completes: 'files',
      help: 'A file, a folder, or the id of a Module. With none, the focus is shown.',
    },
    add: { type: 'switch', help: 'Add to the present focus, instead of replacing it.' },
    allow: ALLOW_PARAMETER,
    clear: { type: 'switch', help: 'End the focus.' },
    format: TERMINAL_FORMAT_PARAMETER,
  },
  result: 'focus',

  async run({ names, add, allow, clear, format }, { project: { root }, folder }) {
    const changes = names.length + allow.length > 0
    if (clear && (changes || add)) {
      throw usageError(
        '--clear takes no path, Module or other flag',
        'Leave out --clear, or the rest.',
      )
    }
    if (add && !changes) throw usageError('--add has nothing to add', 'Name a path or a Module.')
    const set = changes ? await setFocus({ root, folder }, { names, allow, add }) : undefined
    const result = set?.focus ?? (clear ? clearFocus(root) : (readPresentFocus(root) ?? NO_FOCUS))
    const notes = set ? [set.notes, adviseOnHooks(root) ?? []].flat() : []
    return {
      result,
      text: wantsText(format) ? formatFocus(result) : undefined,
      message: notes.join('\n') || undefined,
    }
  },
})
