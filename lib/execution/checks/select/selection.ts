import type { SkippedCheck } from '#schemas/check-report'
import type { ModuleSummary } from '#schemas/modules'
import { Refusal } from '../../../base/errors/refusal.ts'
import { didYouMean } from '../../../base/errors/suggest.ts'
import { readCheckTimes } from '../../../base/project/check-times.ts'
import { type Check, readChecksFiles } from '../../../base/project/checks-files.ts'
import type { Project } from '../../../base/project/project.ts'
import { listIdsInShard, parseShard } from '../shard.ts'
import { findAffected } from './affected.ts'
import { commandOf } from './command-line.ts'
import {
  listBoundFiles,
  listModules,
  type ModuleFiles,
  modulesByFileName,
  readRegisteredModules,
} from './modules.ts'
import { isSelective, type SelectedTests, selectTests } from './selective.ts'

export interface CheckRequest {
  /** The Modules that changed; empty for all, unless there is a `base`. */
  modules: string[]
  dependents: boolean
  readiness: boolean
  /** Besides `modules`: what the change since this revision can affect. */
  base?: string
  /** The ids of the only checks to take; empty for any. */
  only: string[]
  shard?: string
  /** Nothing is going to run, so no files are listed. */
  list?: boolean
}

/** A check whose command is ready to run. */
export interface SelectedCheck extends Check {
  /** Only for a selective check. */
  tests?: SelectedTests
}

export interface Selection {
  modules: string[]
  checks: SelectedCheck[]
  skipped: SkippedCheck[]
  /** Every check of the project, selected or not, as its file defines it. */
  defined: Check[]
  readiness: boolean
  hasSpecs: boolean
  /** For each Module that a check measures. */
  files: ModuleFiles
  /** Lists those Modules' files as they are now. */
  listFiles(): Promise<ModuleFiles>
}

/** The checks of the Modules that a request selects, and then every selective check. */
export async function selectChecks(project: Project, request: CheckRequest): Promise<Selection> {
  const { root } = project
  const registered = await readRegisteredModules(root)
  const all = loadChecks(root, registered)
  const shard = request.shard === undefined ? undefined : parseShard(request.shard)
  requireChecks(request.only, all)
  const isNarrowed = request.base !== undefined || request.modules.length > 0
  const named =
    registered && request.modules.length > 0 ? await listModules(root, request.modules) : []
  const reach =
    registered && isNarrowed ? await findAffectedIfNeeded(root, all, named, request) : undefined
  const wanted = all.filter(({ id }) => request.only.length === 0 || request.only.includes(id))
  const touched = wanted.filter((check) => reach?.touches(check))
  const modules = registered
    ? registered.filter((id) => reach?.modules.has(id) ?? true)
    : modulesByFileName(all, request)
  const ordinary = wanted.filter(
    (check) => !isSelective(check) && (modules.includes(check.module) || touched.includes(check)),
  )
  const selective = wanted.filter(isSelective)
  const isDue = ({ when }: Check) => when === 'always' || request.readiness
  // If a selective check itself has changed, it runs every test that it can.
  const tested = touched.some(isSelective) ? (registered ?? []) : modules
  const tests =
    registered && tested.length > 0 && selective.some(isDue)
      ? await selectTests(root, tested, reach?.paths)
      : undefined
  const withoutTests =
    reach && tested.length === 0 ? 'the change concerns no Module' : reasonToSkip(tests)

  const due: Check[] = []
  const skipped: SkippedCheck[] = []
  for (const check of [...ordinary, ...selective]) {
    const reason = isDue(check)
      ? isSelective(check) && withoutTests
      : 'it runs only with --readiness'
    if (!reason) due.push(check)
    // The shards together list each skipped check once.
    else if ((shard?.index ?? 1) === 1) {
      skipped.push({ check_id: check.id, module: check.module, reason })
    }
  }
  const ids = due.map(({ id }) => id)
  const taken = new Set(shard ? listIdsInShard(ids, readCheckTimes(root), shard) : ids)
  const checks = due.filter(({ id }) => taken.has(id)).map((check) => ready(project, check, tests))

  const measured = registered && !request.list ? [...new Set(checks.flatMap(measuredModules))] : []
  const listFiles = () => listBoundFiles(root, measured)
  const facts = { defined: all, readiness: request.readiness, hasSpecs: registered !== undefined }
  return { modules, checks, skipped, ...facts, files: await listFiles(), listFiles }
}

/** Finding the dependents means reading every import, so it is done only if that could add a check. */
async function findAffectedIfNeeded(
  root: string,
  checks: Check[],
  named: ModuleSummary[],
  request: CheckRequest,
) {
  if (!request.dependents || checks.some(isSelective)) return findAffected(root, named, request)
  const [direct, all] = await Promise.all([
    findAffected(root, named, { ...request, dependents: false }),
    listModules(root, []),
  ])
  const parents = new Map(all.map(({ id, parent }) => [id, parent]))
  for (const id of direct.modules) direct.modules.add(parents.get(id) ?? id)
  const isComplete = checks.every(({ module }) => direct.modules.has(module))
  return isComplete ? direct : findAffected(root, named, request)
}

/** Why a selective check has nothing to run. */
function reasonToSkip(tests: SelectedTests | undefined): string | undefined {
  if (!tests) return '{tests} needs Specs and the Spec tools, and they are not both here'
  return tests.words.length === 0
    ? 'no test declares a scenario of the selected Modules'
    : undefined
}

function ready(project: Project, check: Check, tests?: SelectedTests): SelectedCheck {
  if (!isSelective(check)) return { ...check, argv: commandOf(project, check) }
  return { ...check, argv: commandOf(project, check, tests?.words), tests }
}

/** The Modules whose files a check's result depends on. */
export function measuredModules({ module, tests }: SelectedCheck): string[] {
  return [module, ...(tests?.modules ?? [])]
}

function requireChecks(ids: string[], all: Check[]): void {
  const known = all.map(({ id }) => id)
  const unknown = ids.find((id) => !known.includes(id))
  if (unknown === undefined) return
  const remedy = `${didYouMean(unknown, known)}List them with: concorde check --list --readiness`
  throw new Refusal({
    code: 'unknown_check',
    detail: `there is no check with the id "${unknown}"`,
    remedy,
  })
}

/** One invalid checks file refuses the whole command, so that no check is left out unnoticed. */
function loadChecks(root: string, registered: string[] | undefined): Check[] {
  const files = readChecksFiles(root, registered)
  const [fault] = files.flatMap(({ faults }) => faults)
  if (fault) throw fault
  return files.flatMap(({ checks }) => checks)
}
