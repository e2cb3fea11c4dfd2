/** Tells the user about the references that a command cannot, or need not, rewrite. */
import { join } from 'node:path'
import { listFilesContaining } from '../../../base/git/search.ts'
import { isCommittedRecord } from '../../../base/project/committed-records.ts'
import { requireProject } from '../../../base/project/project.ts'
import { recordFolders } from '../../../base/project/state-folders.ts'
import { readSoundRecord } from '../../../base/recovery/task-backups.ts'
import { listed } from '../../../base/text/text.ts'
import { installedFiles } from '../../load/configuration.ts'
import { findSuccessorsSince, replaceIds } from '../../queries/successors.ts'
import type { Draft } from '../draft/draft.ts'

/** A CI job, a script or CODEOWNERS may name an id or a document. So may code, by chance. */
export async function noteOtherMentions(draft: Draft): Promise<void> {
  const { root, edits, specs } = draft
  const ids = new Set([...draft.ids.keys()].filter((id) => id.includes('.')))
  const paths = [...draft.files.keys()].filter((path) => path.includes('/'))
  if (ids.size + paths.length === 0) return
  const hasPath = (text: string, path: string) =>
    text.split(path).some((after, index, parts) => {
      // It may be the end or the start of a longer path.
      return (
        index > 0 && !/\w\/?$/.test(parts[index - 1]?.slice(-2) ?? '') && !/^\.?[\w-]/.test(after)
      )
    })
  const mentions = (text: string) =>
    paths.some((path) => hasPath(text, path)) ||
    replaceIds(text, (id) => (ids.has(id) ? '' : id)) !== text
  const installed = new Set([...installedFiles(draft.tree).owned, specs.registry.path])
  const isSettled = (path: string) =>
    edits.removed.has(path) ||
    installed.has(path) ||
    isCommittedRecord(path) ||
    path.endsWith('.md.json')
  const files = (await listFilesContaining(root, [...ids, ...paths])).filter(
    (path) =>
      !isSettled(path) &&
      specs.tree.kind(path) === 'file' &&
      mentions(specs.tree.content(path).toString()),
  )
  if (files.length === 0) return
  draft.notes.push(
    `An old id or path still occurs in ${listed(files)}. Change it there if it means this Module.`,
  )
}

export function noteOpenTasks({ root, before, specs, notes }: Draft): void {
  const successors = findSuccessorsSince(before.specs, specs)
  for (const folder of successors.size > 0 ? recordFolders(requireProject(root), 'tasks') : []) {
    const { id, modules = [] } = readSoundRecord(join(folder, 'task.json')) ?? {}
    for (const former of modules.filter((each) => successors.has(each))) {
      notes.push(
        `The task ${id} works on ${former}. Once its branch has this change, it works on ${successors.get(former)}. If it edits that Module's Spec, merge it first, or the two changes will conflict.`,
      )
    }
  }
}
