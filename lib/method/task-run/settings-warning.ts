import { join } from 'node:path'
import { readIfPresent } from '../../base/files/files.ts'
import { WORKERS_FILE } from '../../base/project/file-names.ts'
import { shellCommand } from '../../base/text/text.ts'
import { progress } from '../../cli/output.ts'
import type { RunningTask } from './task.ts'

/** A task keeps the workers.json of the commit that it started from, so a model chosen since is not used. */
export function warnOfOtherSettings({ name, project, record, facts, warnings }: RunningTask): void {
  if (facts?.content?.changed.includes(WORKERS_FILE)) return
  const files = [project.primary, record.worktree].map((root) => join(root, WORKERS_FILE))
  const [primary, own] = files.map((file) => readIfPresent(file)?.toString().replace(/\s/g, ''))
  if (!primary || !own || primary === own) return
  const detail = `${name} uses its own ${WORKERS_FILE}, which differs from the primary checkout's`
  const warning = `${detail}. To use that one, run: ${shellCommand(['cp', ...files])}`
  if (warnings.includes(warning)) return
  // Warnings are printed at the end, when the workers have been paid.
  progress(detail)
  warnings.push(warning)
}
