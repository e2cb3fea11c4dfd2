import { existsSync, writeSync } from 'node:fs'
import { asRefusal, usageError } from '../base/errors/refusal.ts'
import { didYouMean } from '../base/errors/suggest.ts'
import {
  commandNamed,
  commandTable,
  executableName,
  GUARD_FRONT,
  installedFile,
} from '../base/installation/installation.ts'
import { completeInstallation } from '../base/installation/journal.ts'
import { partMissing } from '../base/parts.ts'
import { findProgram } from '../base/process/search-path.ts'
import { findProject } from '../base/project/project.ts'
import { loadBundle } from './bundle.ts'
import { refusalReply, USAGE_STATUS } from './errors.ts'
import { runExternal } from './external.ts'
import { isAvailable, loadCommand } from './load.ts'
import { print, printOptions } from './output.ts'
import { formatFamilyOverview, formatOverview } from './overview.ts'

/** What people try first, where no likeness of spelling leads to the command. */
const GUESSES = new Map([
  ['validate', 'spec-validation'],
  ['module list', 'modules'],
  ['task status', 'task show'],
  ['task create', 'task open'],
  ['task new', 'task open'],
  ['task start', 'task open'],
])

/** A user needs these to find out what is wrong, so they run even if an installation is stuck. */
const ALWAYS_RUN = ['', '-h', 'help', '--version', 'version', 'doctor', 'status']

/** The `concorde` command: finds the executable that the first words name, and runs it. */
export async function dispatch(argv: string[]): Promise<void> {
  // Once nothing is left to do, Node would still free its heap piece by piece, which takes milliseconds.
  process.once('beforeExit', () => process.exit())
  try {
    const rest = argv[0] === 'guard' ? passGuardFront(argv) : argv
    if (rest) await route(rootAfterCommand(rest))
  } catch (error) {
    print(refusalReply(asRefusal(error), 'concorde'), printOptions(argv))
  }
}

/** The arguments to go on with, unless the hook has its answer. */
function passGuardFront(argv: string[]): string[] | undefined {
  const file = installedFile(GUARD_FRONT)
  if (!argv.includes('before-edit') || !existsSync(file)) return argv
  const front = loadBundle(file) as { answerAtOnce(argv: string[]): string[] | undefined }
  const rest = front.answerAtOnce(argv.slice(1))
  return rest && ['guard', ...rest]
}

async function route({ words, root }: { words: string[]; root: string[] }): Promise<void> {
  const project = findProject(rootIn([...root, ...words]) ?? '.')
  const [first = '', second = ''] = words
  try {
    if (project) completeInstallation(project)
  } catch (error) {
    if (!ALWAYS_RUN.includes(first) && !words.includes('--help')) throw error
  }
  const { version, commands } = commandTable()
  if (['--version', 'version'].includes(first)) return void writeSync(1, `concorde ${version}\n`)

  const worktree = project?.root
  const entry = commandNamed(commands, words)
  if (entry) {
    if (!isAvailable(entry, worktree)) throw partMissing(entry.name, entry.part)
    return loadCommand(entry.name).main([...root, ...words.slice(entry.name.split(' ').length)])
  }

  const family = commands.filter(({ name }) => name.startsWith(`${first} `))
  const [members, word] = family.length > 0 ? [family, second] : [commands, first]
  if (['', '--help', '-h'].includes(word)) {
    const available = members.filter((member) => isAvailable(member, worktree))
    if (available.length === 0 && members[0]) throw partMissing(first, members[0].part)
    const text =
      family.length > 0 ? formatFamilyOverview(first, available) : formatOverview(available)
    return print({ text, exitCode: word === '' ? USAGE_STATUS : 0 })
  }

  const typed = family.length > 0 ? [first, second] : [first]
  const executable = executableName(typed.join(' '))
  const isOurs = commands.some(({ name }) => executableName(name) === executable)
  const program = !isOurs && !word.includes('/') && findProgram(executable)
  if (program) {
    return print({ exitCode: await runExternal(program, [...root, ...words.slice(typed.length)]) })
  }
  const names = commands.map(({ name }) => name)
  const meant = didYouMean(GUESSES.get(typed.join(' ')) ?? typed.join(' '), names)
  const siblings = family.map(({ name }) => name.slice(first.length + 1)).join(', ')
  const others =
    siblings && !meant
      ? `After "${first}" comes one of: ${siblings}. See: concorde ${first} --help`
      : `List the commands with: concorde ${siblings && `${first} `}--help`
  throw usageError(`"${typed.join(' ')}" is not a concorde command`, meant + others)
}

/** `concorde --root DIR grant` means `concorde grant --root DIR`, as with Git's `-C`. */
function rootAfterCommand(argv: string[]): { words: string[]; root: string[] } {
  const length = argv[0] === '--root' ? 2 : Number(argv[0]?.startsWith('--root=') ?? false)
  return { root: argv.slice(0, length), words: argv.slice(length) }
}

function rootIn(argv: string[]): string | undefined {
  const own = argv.includes('--') ? argv.slice(0, argv.indexOf('--')) : argv
  if (own.includes('--root')) return own[own.indexOf('--root') + 1]
  return own.find((word) => word.startsWith('--root='))?.slice('--root='.length)
}
