/** Tries the candidates, and writes those that pass as checks. What fails is tried again in narrower forms. */
import type { CommandOutcome } from '#schemas/setup'
import { asRefusal } from '../../base/errors/refusal.ts'
import type { Check } from '../../base/project/checks-files.ts'
import { type Candidate, idOf, workOf } from './candidate.ts'
import { addCheck, checkFor, definitionOf, timeoutAfter } from './checks-file.ts'
import { diagnose, lacksBuild } from './diagnosis.ts'
import { failingTests } from './failing-tests.ts'
import type { Files } from './files.ts'
import type { Trial, Tried } from './trial.ts'

/** Some runners stop at the first file that fails, and a test that depends on timing fails only now and then. */
const MOST_NARROWINGS = 4

export async function adoptCommands(
  project: Files,
  candidates: Candidate[],
  existing: Check[],
  trial: Trial,
): Promise<CommandOutcome[]> {
  const outcomes = new Map<string, CommandOutcome>()
  /** The simple commands that a check runs. */
  const checked = new Set<string>()
  const note = (
    candidate: Candidate,
    fields: Pick<CommandOutcome, 'status'> & Partial<CommandOutcome>,
  ) => {
    const { folder, module, kind, build, buildsFirst } = candidate
    const command = buildsFirst ? `${build} && ${candidate.command}` : candidate.command
    const earlier = outcomes.get(idOf(candidate))
    outcomes.set(idOf(candidate), {
      ...earlier,
      command,
      cwd: folder || '.',
      module,
      kind,
      ...fields,
    })
    if (fields.check_id) for (const work of workOf(candidate)) checked.add(work)
  }
  const hasCheck = (candidate: Candidate): boolean =>
    checkFor(existing, candidate) !== undefined || (candidate.parts ?? []).some(hasCheck)

  /** Once a step of a script is a check, the whole script would repeat it. */
  const stillToTry = (candidate: Candidate): Candidate[] => {
    const check = checkFor(existing, candidate)
    if (check) note(candidate, { status: 'present', check_id: check.id })
    if (check) return []
    return candidate.parts?.some(hasCheck) ? candidate.parts.flatMap(stillToTry) : [candidate]
  }

  const judge = ({ candidate, result, log }: Tried): Candidate[] => {
    const { seconds } = result
    if (result.status === 'passed') {
      addCheck(project.root, candidate.module, definitionOf(candidate, timeoutAfter(seconds)))
      if (!candidate.leftOut) outcomes.delete(idOf(candidate))
      const left_out = candidate.leftOut?.names
      note(candidate, {
        status: left_out ? 'narrowed' : 'added',
        check_id: idOf(candidate),
        seconds,
        left_out,
      })
      return []
    }
    const { cannotRun, ...words } = diagnose(candidate, result, log)
    // The first failure of a narrowed command is the one that the user can repeat.
    if (!candidate.leftOut) {
      note(candidate, { status: cannotRun ? 'cannot_run' : 'failed', ...words, log: result.log })
    }
    if (cannotRun) return []
    const retry = retryOf(project, candidate, log)
    return retry ? [retry] : (candidate.parts ?? []).flatMap(stillToTry).filter(isUntried)
  }
  const isUntried = (candidate: Candidate) => !outcomes.has(idOf(candidate))

  let waiting = candidates.flatMap(stillToTry)
  while (waiting.length > 0) {
    const open = waiting.filter(
      (each, index) =>
        waiting.findIndex((other) => idOf(other) === idOf(each)) === index &&
        !workOf(each).every((work) => checked.has(work)),
    )
    const later = open.filter((each) => open.some((other) => includes(other, each, open)))
    const now = open.filter((each) => !later.includes(each))
    if (now.length === 0) break
    try {
      const next = (await trial(now)).flatMap(judge)
      waiting = [...next, ...later.filter(isUntried)]
    } catch (error) {
      const { code, locatedDetail, fields } = asRefusal(error)
      if (['cancelled', 'internal_error'].includes(code)) throw error
      const remedy = `${fields.remedy} Then run concorde setup again.`
      for (const each of open) note(each, { status: 'cannot_run', cause: locatedDetail, remedy })
      break
    }
  }
  return [...outcomes.values()]
}

/** Whether `wider` does all that `other` does, which can then wait to see if `wider` passes. */
function includes(wider: Candidate, other: Candidate, order: Candidate[]): boolean {
  const [more, less] = [workOf(wider), workOf(other)]
  const isAhead = more.length > less.length || order.indexOf(wider) < order.indexOf(other)
  return isAhead && more.length >= less.length && less.every((work) => more.includes(work))
}

/** The same command after a build, or without the tests that fail. */
function retryOf(project: Files, candidate: Candidate, log: string): Candidate | undefined {
  const { folder, runs, build, buildsFirst, leftOut, parts = [] } = candidate
  const isChain = parts.some((part) => part.isScript && part.folder === folder)
  if (isChain) return undefined
  const isUnbuilt = build && !buildsFirst && candidate.name !== 'build' && lacksBuild(log)
  if (isUnbuilt) return { ...candidate, buildsFirst: true }
  const { names = [], words = [], rounds = 0 } = leftOut ?? {}
  if (rounds === MOST_NARROWINGS || candidate.command.startsWith('make ')) return undefined
  const below = project.files.filter((path) => path.startsWith(folder))
  const failing = failingTests(
    runs.at(-1) ?? '',
    log,
    below.map((path) => path.slice(folder.length)),
  )
  // A second variable of the same name would replace the first.
  if (!failing || (failing.env && leftOut)) return undefined
  const narrower = {
    names: [...names, ...failing.names],
    words: [...new Set([...words, ...failing.words])],
  }
  return {
    ...candidate,
    env: failing.env ? { ...candidate.env, ...failing.env } : candidate.env,
    leftOut: { ...narrower, rounds: rounds + 1 },
  }
}
