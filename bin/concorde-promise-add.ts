import { decodeText } from '../lib/base/text/text.ts'
import { readNamedFile } from '../lib/cli/read.ts'
import { commitHint } from '../lib/cli/text/commit-hint.ts'
import { TERMINAL_FORMAT_PARAMETER, wantsText } from '../lib/cli/text/layout.ts'
import { specCommand } from '../lib/spec/command.ts'
import { addPromise } from '../lib/spec/promises/add-promise.ts'
import { parseNamedTest } from '../lib/spec/promises/mark-test.ts'
import { formatAddedPromise } from '../lib/spec/promises/promises-text.ts'
import { draftTypedPromise } from '../lib/spec/promises/typed-promise.ts'
import { projectPath } from '../lib/spec/queries/project-path.ts'

export default specCommand({
  name: 'promise add',
  summary: 'Add a requirement or a scenario to a Module',
  parameters: {
    module: {
      type: 'string',
      position: 'argument',
      completes: 'modules',
      required: true,
      help: 'The Module: its id, or a path that it owns.',
    },
    title: { type: 'string', help: 'The title of the promise, as plain text.' },
    statement: { type: 'string', value: 'TEXT', help: 'A requirement: one sentence with SHALL.' },
    given: { type: 'list', value: 'TEXT', help: 'A scenario: the state before.' },
    when: { type: 'list', value: 'TEXT', help: 'A scenario: what happens.' },
    // biome-ignore lint/suspicious/noThenProperty: this is the flag's name, and its value is never a function.
    then: { type: 'list', value: 'TEXT', help: 'A scenario: the outcome.' },
    file: {
      type: 'string',
      value: 'FILE',
      help: 'Read the statement or the steps from FILE, or from standard input for -.',
    },
    id: { type: 'string', completes: 'nothing', help: 'Its id; by default made from the title.' },
    test: {
      type: 'list',
      value: 'PATH:LINE',
      completes: 'files',
      help: 'Declare the scenario above this test. PATH::NAME works too.',
    },
    document: {
      type: 'string',
      value: 'FILE',
      help: 'The document that gets it, which is created if it is missing.',
    },
    'dry-run': { type: 'switch', help: 'Print what would be added, and write nothing.' },
    format: TERMINAL_FORMAT_PARAMETER,
  },
  result: 'promise-added',

  async run(input, { project: { root }, folder }) {
    const file = input.file === undefined ? undefined : await readNamedFile(input.file)
    const draft = draftTypedPromise({
      title: input.title,
      statement: input.statement,
      steps: [
        ['GIVEN', input.given],
        ['WHEN', input.when],
        ['THEN', input.then],
      ],
      text: file && decodeText(file.bytes, file.name),
    })
    const place = { root, folder }
    const tests = input.test.map((typed) => parseNamedTest(place, typed))
    const result = await addPromise(place, {
      module: input.module,
      draft,
      id: input.id,
      document: input.document && projectPath(root, folder, input.document),
      tests,
      isDryRun: input['dry-run'],
    })
    const { id, files, written } = result
    const marked = [...new Set(tests.map(({ path }) => path))]
    return {
      target: id,
      status: files.length > 0 ? 'success' : 'unchanged',
      result,
      artifacts: written ? files : [],
      text: wantsText(input.format) ? formatAddedPromise(result, marked) : undefined,
      message: written ? commitHint(root, files, `Add ${id}`) : undefined,
    }
  },
})
