import type { SkippedCheck } from '#schemas/check-report'
import type { ModuleList } from '#schemas/modules'
import { Refusal } from '../../base/errors.ts'
import type { Project } from '../../base/project.ts'
import { didYouMean } from '../../base/suggest.ts'
import { askSpecs, hasSpecTools } from '../../cli/call.ts'
import { commandOf } from './command-line.ts'
import { CHECKS_FOLDER, type Check, loadChecks } from './definitions.ts'

export interface CheckRequest {
  /** The Modules that changed; empty for all. */
  modules: string[]
  dependents: boolean
  readiness: boolean
}

/** The bound files of each selected Module. */
export type ModuleFiles = Map<string, string[]>

export interface Selection {
  checks: Check[]
  skipped: SkippedCheck[]
  files: ModuleFiles
  /** Lists the Modules' files as they are now. */
  listFiles(): Promise<ModuleFiles>
}

/** The checks that a request asks for, each with its command ready to run. */
export async function selectChecks(project: Project, request: CheckRequest): Promise<Selection> {
  const { root } = project
  const all = loadChecks(root)
  const registered = await registeredModules(root)
  if (registered) requireRegistered(all, registered)
  const listFiles = () => (registered ? boundFiles(root, request) : modulesByFileName(all, request))
  const files = await listFiles()

  const selection: Selection = { checks: [], skipped: [], files, listFiles }
  for (const check of all.filter(({ module }) => files.has(module))) {
    if (check.when === 'readiness' && !request.readiness) {
      selection.skipped.push({
        check_id: check.id,
        module: check.module,
        reason: 'it runs only with --readiness',
      })
    } else {
      selection.checks.push({ ...check, argv: commandOf(project, check) })
    }
  }
  return selection
}

/** Undefined in a project without Specs, where a checks file's name is all there is to a Module. */
async function registeredModules(root: string): Promise<string[] | undefined> {
  if (!hasSpecTools(root)) return undefined
  try {
    return (await askSpecs<ModuleList>(root, 'modules', {})).modules.map(({ id }) => id)
  } catch (error) {
    if (error instanceof Refusal && error.code === 'not_initialized') return undefined
    throw error
  }
}

async function boundFiles(
  root: string,
  { modules, dependents }: CheckRequest,
): Promise<ModuleFiles> {
  const list = await askSpecs<ModuleList>(root, 'modules', { modules, dependents, files: true })
  return new Map(list.modules.map(({ id, files = [] }) => [id, files]))
}

async function modulesByFileName(checks: Check[], { modules }: CheckRequest): Promise<ModuleFiles> {
  const known = checks.map(({ module }) => module)
  const unknown = modules.find((id) => !known.includes(id))
  if (unknown === undefined)
    return new Map((modules.length > 0 ? modules : known).map((id) => [id, []]))
  throw new Refusal({
    code: 'unknown_module',
    detail: `there are no Specs here, and no checks in ${CHECKS_FOLDER}/${unknown}.json`,
    remedy: `${didYouMean(unknown, known)}Name a Module that has a checks file.`,
  })
}

/** A file named for no Module would never run, and nobody would notice. */
function requireRegistered(checks: Check[], registered: string[]): void {
  const stray = checks.find(({ module }) => !registered.includes(module))
  if (!stray) return
  throw new Refusal({
    code: 'invalid_check',
    detail: `a checks file is named for its Module, and no Module has the id "${stray.module}"`,
    remedy: `${didYouMean(stray.module, registered)}Rename the file, or delete it.`,
    location: { path: stray.file },
  })
}
