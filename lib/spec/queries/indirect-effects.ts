/** The Modules that a changed file may affect although none of them imports it. */
import type { PathImpact } from '#schemas/impact'
import { foldersAbove, nameOf, parentOf } from '../../base/files/paths.ts'
import type { Codebase } from '../drift/codebase/codebase.ts'
import { languageOf } from '../drift/codebase/languages.ts'
import type { Specs } from '../load/model.ts'
import { ancestorsOf } from '../load/model.ts'

const PROSE =
  /\.(?:md|markdown|rst|adoc)$|^(?:README|CHANGES|CHANGELOG|NEWS|AUTHORS|LICEN[CS]E|NOTICE)(?:\.txt)?$/i

/** Code that a tool loads for the folder that it lies in. */
const SETTINGS_AS_CODE =
  /^\.|[.-](?:config|conf|setup|workspace)\.\w+$|^(?:conftest|setup|noxfile|__init__)\.py$|^build\.\w+$|^(?:gulp|grunt)file\./i

/** Concorde's tracked files that cannot change a check's outcome. A checks file affects only its own checks. */
const RECORDS =
  /^\.concorde\/(?:(?:checks|issues|decisions|protocol)\/|(?:workspace|tracing|check-times)\.json$)/

const WORKSPACE_FILES = new Map([
  ['go.mod', 'go.work'],
  ['Cargo.toml', 'Cargo.toml'],
])

export function isProse(path: string): boolean {
  return PROSE.test(nameOf(path))
}

/** Whether a change to the path might affect anything, because no Module owns or includes it. */
export function mayAffectAll({ registry }: Specs, { path, kind, modules }: PathImpact): boolean {
  if (kind === 'document' || kind === 'glossary') return false
  return modules.length === 0 && path !== registry.path && !RECORDS.test(path)
}

/** A parent's own files, such as its lockfile or a shared test suite, may serve any Module inside it. */
export function descendantsOfOwners(specs: Specs, impacts: PathImpact[]): string[] {
  const owners = new Set(impacts.filter(isCodeOrData).flatMap((each) => each.owners))
  return [...specs.modules.keys()].filter((id) =>
    ancestorsOf(specs, id).some((above) => owners.has(above)),
  )
}

/** A file that is not source code may be a setting that applies to everything below its folder. */
export function modulesBelowSettings(codebase: Codebase, impacts: PathImpact[]): string[] {
  const folders = impacts
    .filter(isCodeOrData)
    .filter(({ path }) => !languageOf(path) || SETTINGS_AS_CODE.test(nameOf(path)))
    .map(({ path }) => (path.endsWith('/') ? path : findSettingsFolder(codebase, path)))
    // A file in a folder such as .cargo/ applies to the folder above that one.
    .map((folder) => folder.replace(/(?<=^|\/)\..*/, ''))
  return [...new Set(folders)]
    .flatMap((folder) => codebase.filesBelow(folder))
    .flatMap((path) => codebase.ownersOf(path).map(({ id }) => id))
}

/** The members of a workspace share the versions and features that any of their manifests asks for. */
function findSettingsFolder(codebase: Codebase, path: string): string {
  const marker = WORKSPACE_FILES.get(nameOf(path))
  const above = marker ? [...foldersAbove(path), ''] : []
  return above.findLast((folder) => codebase.has(folder + marker)) ?? parentOf(path)
}

function isCodeOrData({ kind, path }: PathImpact): boolean {
  return kind === 'bound' && !isProse(path)
}
