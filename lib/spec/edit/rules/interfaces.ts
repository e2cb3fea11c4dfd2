/** `module expose` and `module unexpose`. */
import { Refusal, usageError } from '../../../base/errors/refusal.ts'
import { isDirectoryEntry, pathProblem, withoutSlash } from '../../../base/files/paths.ts'
import { hasWildcard, patternProblem } from '../../../base/ownership/patterns.ts'
import { listed, shellCommand } from '../../../base/text/text.ts'
import { exposedMatcher, isExposed } from '../../drift/rules/interfaces.ts'
import { ownersIn } from '../../drift/rules/loosened.ts'
import { isWithinModule } from '../../drift/rules/nesting.ts'
import { projectPath } from '../../queries/project-path.ts'
import type { RuleEdit } from './edit-rules.ts'
import { removeValue } from './uses.ts'

export async function planExpose(
  edit: RuleEdit,
  { paths, all, none }: { paths: string[]; all: boolean; none: boolean },
): Promise<string[]> {
  const { module } = edit
  const old = module.block.exposes
  edit.subjects.add(module.id)
  if ([paths.length > 0, all, none].filter(Boolean).length !== 1) {
    throw usageError(
      'give either paths, --all or --none',
      'Name the files that other Modules may import.',
    )
  }
  if (all) {
    if (old) removeValue(edit, ['module', 'exposes'])
    return old ? [`Other Modules may now import any file of ${module.id}`] : []
  }
  if (none) return old?.length === 0 ? [] : setExposed(edit, [])
  const added = [...new Set(paths.map((typed) => toItem(edit, typed)))].filter(
    (it) => !old?.includes(it),
  )
  for (const item of added) await requireOwnFiles(edit, item)
  return added.length > 0 ? setExposed(edit, [...(old ?? []), ...added]) : []
}

export async function planUnexpose(edit: RuleEdit, paths: string[]): Promise<string[]> {
  const { id, block } = edit.module
  const old = block.exposes ?? []
  const dropped = paths.map((typed) => {
    const item = toItem(edit, typed)
    const found = old.find((each) => withoutSlash(each) === withoutSlash(item))
    if (found) return found
    const expose = shellCommand(['concorde', 'module', 'expose', id])
    throw new Refusal({
      code: 'unknown_rule',
      detail: `the interface of ${id} does not list ${item}`,
      remedy: block.exposes
        ? `It lists: ${listed(old) || 'nothing'}.`
        : `It has no interface, so every file is exposed. Name those that should be: ${expose} PATH...`,
    })
  })
  const kept = old.filter((item) => !dropped.includes(item))
  for (const item of dropped.filter((each) => isExposed(kept, each))) {
    edit.notes.push(`${item} is still exposed, by a folder or a pattern.`)
  }
  return setExposed(edit, kept)
}

function setExposed({ edits, module }: RuleEdit, items: string[]): string[] {
  edits.setJson(module.entry.metadata, ['module', 'exposes'], items)
  const what = items.length > 0 ? `only ${listed(items)}` : 'no file'
  return [`Other Modules may now import ${what} of ${module.id}`]
}

function toItem({ place, specs }: RuleEdit, typed: string): string {
  const path = projectPath(place.root, place.folder, typed)
  const problem = isDirectoryEntry(path) ? pathProblem(path) : patternProblem(path)
  if (problem)
    throw invalidPath(`the path "${path}" ${problem}`, 'Name a file, a folder or a pattern.')
  const kind = specs.tree.kind(path)
  return kind === 'folder' ? `${withoutSlash(path)}/` : kind === 'file' ? withoutSlash(path) : path
}

/** A mistyped path would hide the whole Module. */
async function requireOwnFiles({ specs, module }: RuleEdit, item: string): Promise<void> {
  const matched = (await specs.tree.listing()).files.filter(exposedMatcher(item))
  const owners = [...new Set(matched.flatMap((path) => ownersIn(specs, path)))]
  if (owners.some((owner) => isWithinModule(specs, owner, module.id))) return
  const remedy = `Name a file of ${module.id}. To see its files: ${shellCommand(['concorde', 'module', 'show', module.id])}`
  if (owners.length > 0) {
    const detail = `${item} belongs to ${listed(owners.map(({ id }) => id))}, not to ${module.id}`
    throw new Refusal({ code: 'path_owned', detail, remedy })
  }
  const isMissing = specs.tree.kind(item) === 'missing'
  const problem = !isMissing
    ? 'belongs to no Module'
    : hasWildcard(item)
      ? 'matches no file'
      : 'does not exist'
  throw invalidPath(`${item} ${problem}`, remedy)
}

function invalidPath(detail: string, remedy: string): Refusal {
  return new Refusal({ code: 'invalid_path', detail, remedy })
}
