import type { Candidate, Native, Offer } from '#schemas/completion'
import { commandTable } from '../../base/installation/installation.ts'
import { findProject } from '../../base/project/project.ts'
import { COMMON_PARAMETERS, type Parameter, type Parameters } from '../../cli/declaration.ts'
import { isAvailable, loadCommand } from '../../cli/load.ts'
import { flagName, isRepeatable } from '../../cli/usage.ts'
import { type Line, readLine } from './line.ts'
import { type NamedParameter, parsePartialArguments } from './partial-arguments.ts'
import { listValues } from './sources.ts'

type Completions = Candidate[] | Native

const DISPATCHER_PARAMETERS: Parameters = {
  root: COMMON_PARAMETERS.root,
  help: COMMON_PARAMETERS.help,
  version: { type: 'switch', help: 'Print the version.' },
}

/** The completions for the last word of `text`. It never throws, since an error would be printed into the user's prompt. */
export async function complete(text: string, folder: string): Promise<Offer> {
  try {
    const line = readLine(text)
    const found = await completeLine(line, line.root ?? folder)
    if (typeof found === 'string') return { candidates: [], native: found }
    const fits = ({ word }: Candidate) => word.startsWith(line.partial) && !/\p{Cc}/u.test(word)
    return { candidates: found.filter(fits), native: null }
  } catch {
    return { candidates: [], native: null }
  }
}

async function completeLine(line: Line, folder: string): Promise<Completions> {
  const { words, partial } = line
  const root = findProject(folder)?.root
  const commands = commandTable().commands.filter((entry) => isAvailable(entry, root))
  const phrases = commands.map(({ name, summary }) => ({ word: name, help: summary }))
  const further = listNextWords(phrases, words)
  const name = [words.slice(0, 2).join(' '), words[0]].find((typed) =>
    commands.some((entry) => entry.name === typed),
  )
  if (further.length > 0 && !partial.startsWith('-')) return further
  if (name === undefined) {
    const parameters = words.length > 0 && further.length > 0 ? {} : DISPATCHER_PARAMETERS
    const isOurs = further.length > 0 || words[0] === '--root'
    return isOurs ? completeArguments(parameters, line, folder) : []
  }
  const { parameters } = loadCommand(name).declaration
  const own = { ...line, words: words.slice(name.split(' ').length) }
  return completeArguments({ ...parameters, ...COMMON_PARAMETERS }, own, folder)
}

async function completeArguments(parameters: Parameters, line: Line, folder: string) {
  const { partial } = line
  const { flags, flagAwaitingValue, positional, given, isPastFlags } = parsePartialArguments(
    parameters,
    line.words,
  )
  if (flagAwaitingValue) return completeValue(flagAwaitingValue, '', partial, folder)

  const unused = flags
    .filter(([name, parameter]) => isRepeatable(parameter) || !line.words.includes(flagName(name)))
    .map(([name, { help }]) => ({ word: flagName(name), help }))
  if (partial.startsWith('-') && !isPastFlags) {
    const attached = flags.find(([name]) => partial.startsWith(`${flagName(name)}=`))
    return attached ? completeValue(attached, `${flagName(attached[0])}=`, partial, folder) : unused
  }
  if (!positional) return isPastFlags ? [] : unused

  const values = await completeValue(positional, '', partial, folder)
  if (values === 'programs' && given.length > 0) return 'files'
  const isPhrase = takesPhrase(positional[1]) && typeof values !== 'string'
  return isPhrase ? listNextWords(values, given) : values
}

/** `lead` is what stays in front of the value: `--modules=`. */
async function completeValue(
  [name, parameter]: NamedParameter,
  lead: string,
  partial: string,
  folder: string,
): Promise<Completions> {
  const values = await listValues(name, parameter, folder)
  if (typeof values === 'string') return values
  const earlier = parameter.type === 'ids' ? partial.slice(lead.length).split(',').slice(0, -1) : []
  return values
    .filter(({ word }) => !earlier.includes(word))
    .map(({ word, help }) => ({ word: lead + [...earlier, word].join(','), help }))
}

/** One value may be several words, as in `concorde help task merge`. */
function takesPhrase({ completes }: Parameter): boolean {
  return completes === 'pages' || completes === 'schemas'
}

/** The next word of each phrase that starts with `typed`. */
function listNextWords(phrases: Candidate[], typed: string[]): Candidate[] {
  const next = new Map<string, Candidate>()
  for (const phrase of phrases) {
    const words = phrase.word.split(' ')
    const [word, ...rest] = words.slice(typed.length)
    if (word === undefined || typed.some((each, index) => each !== words[index])) continue
    next.set(word, { word, help: rest.length === 0 ? phrase.help : next.get(word)?.help })
  }
  return [...next.values()]
}
