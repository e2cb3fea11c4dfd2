/**
 * With pull requests, Concorde may not commit Issues and decision logs to the primary branch. They
 * wait here until a pull request has brought them there. In the Git folder, they survive `git clean`.
 * Change them only with the merge lock held.
 */

import { join } from 'node:path'
import { listIfPresent } from '../../base/files/files.ts'
import { sortedByBytes } from '../../base/files/paths.ts'
import type { Project } from '../../base/project/project.ts'
import { gitStatePath } from '../../base/project/subfolder.ts'

export type RecordKind = 'issues' | 'decisions'

export function unpublishedFile(project: Project, kind: RecordKind, name: string): string {
  return join(unpublishedFolder(project), kind, `${name}.md`)
}

/** The ids of the Issues, or the keys of the logs. */
export function listUnpublished(project: Project, kind: RecordKind): string[] {
  const files = listIfPresent(join(unpublishedFolder(project), kind))
  return sortedByBytes(files.flatMap(({ name }) => /^([^.].*)\.md$/.exec(name)?.[1] ?? []))
}

export function unpublishedFolder(project: Project): string {
  return gitStatePath(project, 'unpublished')
}
