/** These replace pi's own tools, which would run with pi's network access and keys. */
import type { Policy } from '../policy.ts'
import { type Tool, textResult } from './api.ts'
import { runConfined } from './confined.ts'

interface Input {
  command: string
  timeout?: number
  pattern: string
  path?: string
  glob?: string
  ignoreCase?: boolean
  literal?: boolean
}

interface Program {
  description: string
  required: string[]
  properties: Record<string, object>
  argv(input: Input, root: string): string[]
  successStatuses: number[]
}

const text = (description: string) => ({ type: 'string', description })
const PATH = text('The file or folder; by default the current folder.')
const PACKAGE_FOLDERS = ['node_modules', '.venv']

const PROGRAMS: Record<string, Program> = {
  bash: {
    description:
      'Runs a bash command in the current folder, without the network. Whatever it starts ends with it.',
    required: ['command'],
    properties: {
      command: text('The command.'),
      timeout: { type: 'number', minimum: 0, description: 'End it after so many seconds.' },
    },
    argv: ({ command }) => ['bash', '-c', command],
    successStatuses: [0],
  },
  grep: {
    description: 'Searches the text of files, and gives path:line:text for each match.',
    required: ['pattern'],
    properties: {
      pattern: text('A Perl-compatible regular expression.'),
      path: PATH,
      glob: text('Only files with such a name, such as *.ts.'),
      ignoreCase: { type: 'boolean' },
      literal: { type: 'boolean', description: 'The pattern is plain text.' },
    },
    argv: ({ pattern, path, glob, ignoreCase, literal }) => [
      ...['grep', '-rnIH', literal ? '-F' : '-P', ...(ignoreCase ? ['-i'] : [])],
      ...(glob ? expandBraces(glob).map((each) => `--include=${each.split('/').at(-1)}`) : []),
      ...PACKAGE_FOLDERS.filter((name) => !path?.includes(name)).map((it) => `--exclude-dir=${it}`),
      ...['-e', pattern, '--', ...(path ? [path] : [])],
    ],
    successStatuses: [0, 1],
  },
  find: {
    description: 'Lists the files whose paths fit a glob, at any depth.',
    required: ['pattern'],
    properties: { pattern: text('Such as *.test.js or src/**/*.ts.'), path: PATH },
    argv: ({ pattern, path }, root) => [
      // After "./" no folder is taken for an option, and a pattern may begin with the folder's name.
      ...['find', '-H', (path || '.').replace(/^(?!\/|\.\/|\.$)/, './'), '-mindepth', '1'],
      ...PACKAGE_FOLDERS.flatMap((name) => ['-name', name, '-prune', '-o']),
      ...['!', '-type', 'd', ...pathTest(pattern, root)],
      '-print',
    ],
    successStatuses: [0],
  },
  ls: {
    description: "Lists a folder. A folder's name ends in a slash.",
    required: [],
    properties: { path: PATH },
    argv: ({ path }) => ['ls', '-Ap', '--', path || '.'],
    successStatuses: [0],
  },
}

/** The `find` arguments that match a glob. */
function pathTest(glob: string, root: string): string[] {
  const tests = expandBraces(glob).flatMap((each) => {
    const ending = each.replace(`${root}/`, '').replace(/^\.?\//, '')
    return ['-o', '-path', `*/${ending.replaceAll('**/', '*')}`]
  })
  return ['(', ...tests.slice(1), ')']
}

/** Neither `find` nor `grep` knows `*.{js,ts}`, and each would answer that there is no such file. */
function expandBraces(glob: string): string[] {
  const [, before, choices, after] = /^(.*)\{([^{}]*,[^{}]*)\}(.*)$/.exec(glob) ?? []
  return choices?.split(',').flatMap((choice) => expandBraces(before + choice + after)) ?? [glob]
}

export function confinedTools(policy: Policy): Tool<Input>[] {
  return Object.entries(PROGRAMS).map(([name, program]) => ({
    name,
    label: name,
    description: program.description,
    parameters: { type: 'object', required: program.required, properties: program.properties },
    async execute(_, input, signal) {
      const limits = { seconds: input.timeout, signal }
      const { output, exitCode } = await runConfined(
        policy,
        program.argv(input, policy.root),
        limits,
      )
      if (exitCode === null) throw new Error(`${output}\n\nIt ran out of time.`)
      if (program.successStatuses.includes(exitCode)) return textResult(output || '(no output)')
      throw new Error(`${output}\n\nIt exited with status ${exitCode}.`)
    },
  }))
}
