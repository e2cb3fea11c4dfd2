import { commitHint } from '../lib/cli/text/commit-hint.ts'
import { TERMINAL_FORMAT_PARAMETER, wantsText } from '../lib/cli/text/layout.ts'
import { specCommand } from '../lib/spec/command.ts'
import { importPromises } from '../lib/spec/import/import-promises.ts'
import { formatImport } from '../lib/spec/import/text.ts'

export default specCommand({
  name: 'import',
  summary: 'Turn OpenSpec specs and Gherkin features into promises',
  parameters: {
    paths: {
      type: 'list',
      position: 'argument',
      value: 'PATH...',
      required: true,
      help: 'The files to import, or folders to search for spec.md and *.feature files.',
    },
    module: {
      type: 'string',
      value: 'ID',
      help: 'The Module that gets them: its id, or a path that it owns.',
    },
    update: {
      type: 'switch',
      help: 'Replace the text of each imported promise that differs from its source.',
    },
    'dry-run': { type: 'switch', help: 'Print the plan, and write nothing.' },
    format: TERMINAL_FORMAT_PARAMETER,
  },
  result: 'imported',

  async run({ paths, module, update, format, 'dry-run': isDryRun }, { project: { root }, folder }) {
    const result = await importPromises({ root, folder }, { paths, module, update, isDryRun })
    const { files, written, problems } = result
    const isIncomplete = problems.some(({ kind }) => kind === 'unplaced' || kind === 'unreadable')
    return {
      status: isIncomplete ? 'invalid' : files.length > 0 ? 'success' : 'unchanged',
      result,
      artifacts: written ? files : [],
      text: wantsText(format) ? formatImport(result) : undefined,
      message: written ? commitHint(root, files, 'Import promises') : undefined,
    }
  },
})
