import type { ChangeKind, Violation } from '#schemas/audit'
import type { Grant } from '#schemas/grant'
import { Refusal } from '../../base/errors/refusal.ts'
import type { PathLevels } from '../../base/ownership/levels.ts'
import { callCommand } from '../../cli/call.ts'
import { findGlossaryViolations } from './glossary.ts'

/** One changed path, whether it was found in a view or by Git. A move is two of these. */
export interface Change {
  path: string
  change: ChangeKind
  /** Set if the path is no longer a regular file, such as `a symbolic link`. */
  specialKind?: string
}

export interface ChangesToAudit {
  root: string
  grant: Grant
  levels: PathLevels
  changes: Change[]
  /** The glossary before and after. Called only when it has changed. */
  glossary(): Promise<[before: Buffer | undefined, after: Buffer | undefined]>
  /** The commit whose Specs name the owners; by default, the worktree's do. */
  at?: string
}

/** Finds the changes that the grant does not allow, for both the sandbox and `concorde audit`. */
export async function findViolations(request: ChangesToAudit): Promise<Violation[]> {
  const { grant, levels, changes } = request
  const violations: Violation[] = []
  for (const { path, change, specialKind } of changes) {
    const level = levels.of(path)
    const violation = (detail: string): Violation => ({ path, change, level, owner: null, detail })
    if (level !== 'rw') {
      violations.push(violation(levels.whyNotWritable(path)))
    } else if (specialKind) {
      violations.push(violation(`${path} is now ${specialKind}, which no grant covers`))
    } else if (path === grant.glossary) {
      const [before, after] = await request.glossary()
      const found = findGlossaryViolations(grant, before, after)
      violations.push(...found.map((each) => ({ ...violation(each.detail), ...each })))
    }
  }
  return addOwners(request, violations)
}

async function addOwners(
  { root, at }: ChangesToAudit,
  violations: Violation[],
): Promise<Violation[]> {
  // With "./", a name that is all blanks is not taken for an empty argument.
  const paths = violations.filter(({ owner }) => owner === null).map(({ path }) => `./${path}`)
  if (paths.length === 0) return violations
  const impact = await callCommand({ root }, 'impact', { paths, at, 'no-dependents': true })
    .then(({ result }) => result)
    .catch((error) => {
      // The verdict needs only the grant. If the Specs do not load, the violations just have no
      // owners.
      if (error instanceof Refusal) return undefined
      throw error
    })
  const owners = new Map(impact?.paths.map(({ path, owners }) => [path, owners[0]]))
  return violations.map((each) => ({ ...each, owner: each.owner ?? owners.get(each.path) ?? null }))
}

export function verdictOf(violations: Violation[]): 'clean' | 'violation' {
  return violations.length === 0 ? 'clean' : 'violation'
}

export function violationText({ change, owner, detail }: Violation): string {
  return `${change}: ${detail}${owner ? ` (owner: ${owner})` : ''}`
}
