import type { Inputs } from '#schemas/readiness'
import { Refusal } from '../../base/errors/refusal.ts'
import { diffWorktree } from '../../base/git/diff.ts'
import {
  findPrefix,
  findTop,
  isOutsideProject,
  toProjectPath,
} from '../../base/project/subfolder.ts'
import { listed } from '../../base/text/text.ts'
import type { Blocker } from './blockers.ts'

const ID = 'outside-project'

/** No Module and no check of a project in a subfolder covers the rest of the repository. */
export async function findOutsideBlockers(
  root: string,
  base: string,
  { changed }: Inputs,
): Promise<Blocker[]> {
  if (!changed.some(({ path }) => isOutsideProject(path))) return []
  // `changed` also has what the task has merged in, and `base` leaves that out.
  const about = (await diffWorktree(findTop(root), base))
    .map(({ path }) => toProjectPath(findPrefix(root), path))
    .filter(isOutsideProject)
  if (about.length === 0) return []
  const detail = `the task changes ${listed(about)}, outside the project`
  const remedy = 'Undo that change, and make it in the project that owns those files.'
  const cause = new Refusal({ code: 'outside_root', reason: 'decision', detail, remedy })
  return [{ kind: 'module', id: ID, ref: ID, about, detail, cause }]
}
