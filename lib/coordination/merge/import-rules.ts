import { Refusal } from '../../base/errors/refusal.ts'
import { diffTrees } from '../../base/git/diff.ts'
import { isMergedInto } from '../../base/git/revisions.ts'
import { callCommand } from '../../cli/call.ts'
import { hasPart } from '../../cli/load.ts'

const BREACH = /^drift\.(?:forbidden|unexposed|limited)-import$/

interface Merge {
  /** The private worktree, with `commit` checked out. */
  folder: string
  commit: string
  /** The merge's two parents, and where the task began. */
  before: string
  checked: string
  base: string
}

/** The delivery has judged the task's imports. But one side may have set a rule while the other added an import. */
export async function requireImportRules(merge: Merge, remedy: string): Promise<void> {
  const { folder: root, commit, before, checked, base } = merge
  if (before === base || !hasPart(root, 'method')) return
  const changes = await diffTrees(root, base, commit)
  const editsMetadata = changes.some(({ path }) => path.endsWith('.md.json'))
  if (!editsMetadata || (await isMergedInto(root, before, checked))) return
  const { findings } = await callCommand({ root }, 'gate', { base: before, head: commit })
  const breach = findings.find(({ rule, approval }) => BREACH.test(rule) && !approval)
  if (!breach) return
  throw new Refusal({
    code: 'check_failed',
    reason: 'decision',
    detail: `in the merged code, ${breach.path}:${breach.line}: ${breach.message}`,
    remedy,
  })
}
