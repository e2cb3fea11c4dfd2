/**
 * Resolves the conflicts that tasks which run side by side cause all the time: both add to the
 * changelog, to the registry or to a Spec. The merge's validation then checks the result.
 */
import { nameOf } from '../../../base/files/paths.ts'
import { readBlobs } from '../../../base/git/objects.ts'
import type { Conflict, TrialMerge } from '../../../base/git/trial-merge.ts'
import { isObject, jsonOrUndefined } from '../../../base/json/json.ts'
import { CONFIG, DEFAULT_REGISTRY } from '../../../base/project/file-names.ts'
import { mergeJsonLists } from './added-items.ts'
import { keepBothSides } from './added-lines.ts'

const CHANGELOG =
  /^(?:change_?log|changes|history|news|release[-_ ]?notes|releases)(?:\.(?:md|markdown|rst|txt|adoc))?$/i

const REGULAR_FILE = /^100/

type Kind = 'changelog' | 'spec-text' | 'spec-json'

/** Returns the paths that it resolved. */
export async function resolveAdditions(
  trial: TrialMerge,
  conflicts: Conflict[],
): Promise<string[]> {
  if (conflicts.length === 0) return []
  const specLists = await listRegistryAndGlossaries(trial)
  const resolved: string[] = []
  for (const conflict of conflicts) {
    const { path, ours, theirs } = conflict
    if (!ours || ours.mode !== theirs?.mode || !REGULAR_FILE.test(ours.mode)) continue
    const kind = await findKind(trial, path, specLists)
    const content = kind && (await mergeContent(trial, conflict, kind))
    if (!content) continue
    await trial.resolve(path, ours.mode, content)
    resolved.push(path)
  }
  return resolved
}

async function findKind(
  trial: TrialMerge,
  path: string,
  specLists: unknown[],
): Promise<Kind | undefined> {
  if (path.endsWith('.md.json') || specLists.some((each) => trial.prefix + each === path))
    return 'spec-json'
  const [metadata] = path.endsWith('.md') ? await readBlobs(trial.repo, [`HEAD:${path}.json`]) : []
  if (metadata) return 'spec-text'
  return CHANGELOG.test(nameOf(path)) ? 'changelog' : undefined
}

async function mergeContent(trial: TrialMerge, conflict: Conflict, kind: Kind) {
  // Two tasks may both start a changelog, but two new Specs at one path are two different Specs.
  if (!conflict.base && kind !== 'changelog') return undefined
  const objects = [conflict.base, conflict.ours, conflict.theirs].map((side) => side?.object ?? '')
  const [base = Buffer.alloc(0), ours, theirs] = await readBlobs(trial.repo, objects)
  if (!ours || !theirs || [base, ours, theirs].some((blob) => blob.includes(0))) return undefined
  if (kind === 'spec-json') {
    const text = mergeJsonLists(base.toString(), ours.toString(), theirs.toString())
    return text === undefined ? undefined : Buffer.from(text)
  }
  // Latin-1 keeps every byte, whichever encoding the file has.
  const marked = (await trial.markConflicts(base, ours, theirs)).toString('latin1')
  const text = keepBothSides(marked, { isChangelog: kind === 'changelog' })
  return text === undefined ? undefined : Buffer.from(text, 'latin1')
}

async function listRegistryAndGlossaries(trial: TrialMerge): Promise<unknown[]> {
  const readJson = async (path: unknown) => {
    const [blob] = await readBlobs(trial.repo, [`HEAD:${trial.prefix}${path}`])
    const value = blob && jsonOrUndefined(new TextDecoder().decode(blob))
    return isObject(value) ? value : {}
  }
  const { registry = DEFAULT_REGISTRY } = await readJson(CONFIG)
  const { modules } = await readJson(registry)
  return [registry, ...(Array.isArray(modules) ? modules.map((module) => module?.glossary) : [])]
}
