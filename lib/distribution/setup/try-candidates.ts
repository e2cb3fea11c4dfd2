/** Tries the candidates, and writes those that pass as checks. One that fails is retried after a build, without its failing tests, or step by step. */
import type { CommandOutcome } from '#schemas/setup'
import { asRefusal } from '../../base/errors/refusal.ts'
import type { Check } from '../../base/project/checks-files.ts'
import { progress } from '../../cli/output.ts'
import { type Candidate, checkIdOf, listWorkKeys } from './candidate.ts'
import { addCheck, buildDefinition, chooseTimeout, findExistingCheck } from './checks-file.ts'
import { diagnose, lacksBuild } from './diagnosis.ts'
import { findFailingTests } from './failing-tests.ts'
import type { Files } from './files.ts'
import { findReporting } from './reporting.ts'
import type { Trial, TrialResult } from './trial.ts'

/** Some runners stop at the first file that fails, and a test that depends on timing fails only now and then. */
const MAX_RETRIES_WITHOUT_FAILING_TESTS = 4

export async function addPassingCommandsAsChecks(
  project: Files,
  candidates: Candidate[],
  existing: Check[],
  trial: Trial,
): Promise<CommandOutcome[]> {
  const outcomes = new Map<string, CommandOutcome>()
  /** The simple commands that a check runs. */
  const checked = new Set<string>()
  const recordOutcome = (
    candidate: Candidate,
    fields: Pick<CommandOutcome, 'status'> & Partial<CommandOutcome>,
  ) => {
    const { folder, module, kind, build, buildsFirst } = candidate
    const command = buildsFirst ? `${build} && ${candidate.command}` : candidate.command
    const earlier = outcomes.get(checkIdOf(candidate))
    outcomes.set(checkIdOf(candidate), {
      ...earlier,
      command,
      cwd: folder || '.',
      module,
      kind,
      ...fields,
    })
    if (fields.check_id) for (const work of listWorkKeys(candidate)) checked.add(work)
  }

  /** Once a step of a script is a check, the whole script would repeat it. */
  const listStillToTry = (candidate: Candidate): Candidate[] => {
    const check = findExistingCheck(existing, candidate)
    if (check) recordOutcome(candidate, { status: 'present', check_id: check.id })
    if (check) return []
    return candidate.fallbacks?.some((each) => hasCheck(existing, each))
      ? candidate.fallbacks.flatMap(listStillToTry)
      : [withReporting(candidate)]
  }

  /** Commands that wrote their report and failed a test. The report may be to blame, or a flaky test. */
  const doubted = new Map<string, { reported: Candidate; passedPlain?: TrialResult }>()

  const handleResult = (tried: TrialResult): Candidate[] => {
    const id = checkIdOf(tried.candidate)
    const doubt = doubted.get(id)
    const hasPassed = tried.result.status === 'passed'
    doubted.delete(id)
    if (doubt?.passedPlain) return judgeResult(hasPassed ? tried : doubt.passedPlain)
    if (!doubt || !hasPassed) return judgeResult(tried)
    // Without a report, no scenario can be proved, so one flaky test must not cost the check its report.
    doubted.set(id, { ...doubt, passedPlain: tried })
    progress(`${tried.candidate.command} passed. Trying the test report once more`)
    return [doubt.reported]
  }

  const judgeResult = ({ candidate, result, log }: TrialResult): Candidate[] => {
    const { seconds, tests } = result
    const plain = { ...candidate, reporting: undefined }
    const mayInterfere = candidate.reporting?.mayInterfere
    if (result.status === 'passed') {
      const hasResults = tests !== undefined && tests.passed + tests.skipped > 0
      if (mayInterfere && !hasResults) return [plain]
      const definition = buildDefinition(hasResults ? candidate : plain, chooseTimeout(seconds))
      addCheck(project.root, candidate.module, definition)
      if (!candidate.leftOut) outcomes.delete(checkIdOf(candidate))
      const left_out = candidate.leftOut?.names
      recordOutcome(candidate, {
        status: left_out ? 'narrowed' : 'added',
        check_id: checkIdOf(candidate),
        seconds,
        left_out,
      })
      return []
    }
    const { cannotRun, ...words } = diagnose(candidate, result, log)
    // No test may be left out, and no command given up, for a failure that only the report causes.
    if (mayInterfere && !cannotRun && result.status === 'failed') {
      if (tests && tests.passed > 0) doubted.set(checkIdOf(candidate), { reported: candidate })
      progress(`Trying ${candidate.command} without a test report, in case that made it fail`)
      return [plain]
    }
    // The first failure of a narrowed command is the one that the user can repeat.
    if (!candidate.leftOut) {
      recordOutcome(candidate, {
        status: cannotRun ? 'cannot_run' : 'failed',
        ...words,
        log: result.log,
      })
    }
    if (cannotRun) return []
    const retry = buildRetry(project, candidate, log)
    return retry
      ? [withReporting(retry)]
      : (candidate.fallbacks ?? []).flatMap(listStillToTry).filter(isUntried)
  }
  const isUntried = (candidate: Candidate) => !outcomes.has(checkIdOf(candidate))

  let waiting = candidates.flatMap(listStillToTry)
  while (waiting.length > 0) {
    const open = waiting.filter(
      (each, index) =>
        waiting.findIndex((other) => checkIdOf(other) === checkIdOf(each)) === index &&
        !listWorkKeys(each).every((work) => checked.has(work)),
    )
    const later = open.filter((each) => open.some((other) => doesAllWorkOf(other, each, open)))
    const now = open.filter((each) => !later.includes(each))
    if (now.length === 0) break
    try {
      const next = (await trial(now)).flatMap(handleResult)
      waiting = [...next, ...later.filter(isUntried)]
    } catch (error) {
      const { code, locatedDetail, fields } = asRefusal(error)
      if (['cancelled', 'internal_error'].includes(code)) throw error
      const remedy = `${fields.remedy} Then run concorde setup again.`
      for (const each of open)
        recordOutcome(each, { status: 'cannot_run', cause: locatedDetail, remedy })
      break
    }
  }
  return [...outcomes.values()]
}

/** The candidates that would become checks if every command passed. */
export function listFirstToTry(candidates: Candidate[], existing: Check[]): Candidate[] {
  return candidates.filter(
    (each) =>
      candidates.find((other) => checkIdOf(other) === checkIdOf(each)) === each &&
      !hasCheck(existing, each) &&
      !candidates.some((other) => doesAllWorkOf(other, each, candidates)),
  )
}

function hasCheck(existing: Check[], candidate: Candidate): boolean {
  return (
    findExistingCheck(existing, candidate) !== undefined ||
    (candidate.fallbacks ?? []).some((each) => hasCheck(existing, each))
  )
}

function withReporting(candidate: Candidate): Candidate {
  return candidate.kind === 'test'
    ? { ...candidate, reporting: findReporting(candidate) }
    : candidate
}

/** If so, `other` is tried only after `wider` has failed. */
function doesAllWorkOf(wider: Candidate, other: Candidate, order: Candidate[]): boolean {
  const [more, less] = [listWorkKeys(wider), listWorkKeys(other)]
  const isAhead = more.length > less.length || order.indexOf(wider) < order.indexOf(other)
  return isAhead && more.length >= less.length && less.every((work) => more.includes(work))
}

/** The same command after a build, or without the tests that fail. */
function buildRetry(project: Files, candidate: Candidate, log: string): Candidate | undefined {
  const { folder, runs, build, buildsFirst, leftOut, fallbacks = [] } = candidate
  const isChain = fallbacks.some((each) => each.isScript && each.folder === folder)
  if (isChain) return undefined
  const isUnbuilt = build && !buildsFirst && candidate.name !== 'build' && lacksBuild(log)
  if (isUnbuilt) return { ...candidate, buildsFirst: true }
  const { names = [], words = [], rounds = 0 } = leftOut ?? {}
  if (rounds === MAX_RETRIES_WITHOUT_FAILING_TESTS || candidate.command.startsWith('make '))
    return undefined
  const below = project.files.filter((path) => path.startsWith(folder))
  const failing = findFailingTests(
    runs.at(-1) ?? '',
    log,
    below.map((path) => path.slice(folder.length)),
  )
  // A second variable of the same name would replace the first.
  if (!failing || (failing.env && leftOut)) return undefined
  // The runner has ignored the arguments that leave these out, as some of Vitest's projects do.
  if (failing.names.every((name) => names.includes(name))) return undefined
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
