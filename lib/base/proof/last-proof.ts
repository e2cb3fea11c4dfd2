/** The latest status of each scenario, which `prove` writes. It may be deleted at any time. */
import { join } from 'node:path'
import lastProofShape, { type KeptResult, type LastProof } from '#schemas/last-proof'
import type { LastResult } from '#schemas/promises-shown'
import { readIfPresent, replaceJson } from '../files/files.ts'
import { jsonOrUndefined } from '../json/json.ts'
import { SITE_FOLDER, WORKTREE_RECORDS } from '../project/file-names.ts'
import type { Project } from '../project/project.ts'
import { ignoreCacheErrors, stateFolder, statePath } from '../project/state-folders.ts'
import { digestContent } from './content-digest.ts'

const FILE = 'proof.json'

/** Of one scenario, the results from this many worktrees are kept. */
const MOST_WORKTREES = 4

/** Where two runs have each seen a part of a scenario's tests, the later of these statuses holds. */
const WEIGHT = ['untested', 'unknown', 'skipped', 'proved', 'weakened', 'failed']

/** The latest result for the files as they are now. Failing that, this worktree's, or else any other's. */
export async function readLastResults(project: Project): Promise<Map<string, LastResult>> {
  const all = Object.entries(readAll(project))
  const now = all.length > 0 && (await digestProvedFiles(project))
  const latest = all.flatMap(([id, results]) => {
    const result =
      results.find(({ content }) => content === now) ??
      results.find(({ worktree }) => worktree === project.root) ??
      results[0]
    if (!result) return []
    const { status, at, worktree, content } = result
    return [[id, { status, at, worktree, stale: content !== now }] as const]
  })
  return new Map(latest)
}

/** A result holds for as long as this digest stays the same. */
export function digestProvedFiles({ root }: Project): Promise<string> {
  return digestContent(root, [...WORKTREE_RECORDS, SITE_FOLDER])
}

interface Run {
  /** What `digestProvedFiles` gave before the run. */
  content: string
  /** It left some checks out, so it adds to what is known of the same files, and clears no failure. */
  isPartial: boolean
}

export function saveLastResults(
  project: Project,
  scenarios: { id: string; status: KeptResult['status'] }[],
  { content, isPartial }: Run,
): void {
  if (scenarios.length === 0) return
  const all = readAll(project)
  const made = { at: new Date().toISOString(), worktree: project.root, content }
  for (const { id, status } of scenarios) {
    const results = all[id] ?? []
    const known = results.find((result) => result.content === content)
    if (isPartial && known && WEIGHT.indexOf(status) < WEIGHT.indexOf(known.status)) continue
    const others = results.filter(({ worktree }) => worktree !== project.root)
    all[id] = [{ status, ...made }, ...others].slice(0, MOST_WORKTREES)
  }
  ignoreCacheErrors(() => replaceJson(join(stateFolder(project, 'cache'), FILE), all))
}

export function lastProofFile(project: Project): string {
  return join(statePath(project, 'cache'), FILE)
}

function readAll(project: Project): LastProof {
  const bytes = ignoreCacheErrors(() => readIfPresent(lastProofFile(project)))
  const stored = jsonOrUndefined(bytes?.toString() ?? '')
  return lastProofShape(stored) ? stored : {}
}
