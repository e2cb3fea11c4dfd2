import { usageError } from '../lib/base/errors/refusal.ts'
import { AT_PARAMETER, specCommand } from '../lib/spec/command.ts'
import { openSpecs } from '../lib/spec/load/specs.ts'
import { readChangeSince } from '../lib/spec/queries/change.ts'
import { computeImpact } from '../lib/spec/queries/impact.ts'
import { readPathList } from '../lib/spec/queries/path-list.ts'
import { projectPath } from '../lib/spec/queries/project-path.ts'

const PIPE_HINT = 'To read paths from a pipe, write: --paths-from -'

export default specCommand({
  name: 'impact',
  summary: 'Tell which Modules a change to some paths concerns',
  parameters: {
    paths: {
      type: 'list',
      position: 'argument',
      value: 'PATH',
      help: 'Files or folders, present or future, from the current folder.',
    },
    'paths-from': {
      type: 'string',
      value: 'FILE',
      help: 'Take paths from this file, one a line; - is standard input.',
    },
    z: { type: 'switch', help: 'The paths in that file end in NUL, not in a line end.' },
    base: {
      type: 'string',
      value: 'REV',
      help: 'Take all that the worktree has changed since its merge base with REV.',
    },
    'no-dependents': {
      type: 'switch',
      help: 'Leave the dependents empty. This is faster, since no import is read.',
    },
    at: AT_PARAMETER,
  },
  result: 'impact',

  async run(
    { paths, 'paths-from': list, z, base, at, 'no-dependents': withoutDependents },
    { project: { root }, folder },
  ) {
    if (paths.length === 0 && list === undefined && base === undefined) {
      throw usageError('no path is named', 'Give PATH..., --paths-from FILE or --base REV.')
    }
    if (z && list === undefined) throw usageError('-z has no file to split', 'Add --paths-from.')
    if (base !== undefined && at !== undefined) {
      throw usageError('--base is about the worktree, and --at about a commit', 'Give one of them.')
    }
    const typed = list === undefined ? paths : paths.concat(await readPathList(list, z))
    const inProject = typed.map((path) => projectPath(root, folder, path))
    const change = base === undefined ? undefined : await readChangeSince(root, base)
    const result = await computeImpact(await openSpecs(root, { at }), inProject, {
      change,
      withoutDependents,
    })
    const warnings = change?.findings.map(({ message }) => `warning: ${message}`) ?? []
    if (paths.includes('-')) warnings.push(`warning: "-" is taken as a file's name. ${PIPE_HINT}`)
    return { result, findings: change?.findings, message: warnings.join('\n') }
  },
})
