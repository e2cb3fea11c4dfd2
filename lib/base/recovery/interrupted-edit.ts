/** Takes back an edit of the Specs whose command was killed between its first file and its last. */
import { rmSync } from 'node:fs'
import { dirname, join } from 'node:path'
import journalShape, { type EditJournal } from '#schemas/edit-journal'
import { digest } from '../files/digest.ts'
import { draftPrefix, listIfPresent, readIfPresent, replaceFile } from '../files/files.ts'
import { readRecord } from '../files/stored.ts'
import { removeFiles } from '../files/write-together.ts'
import { lock } from '../locks/lock.ts'
import { isGitMetadata } from '../ownership/entries.ts'
import { editJournalOf } from '../project/edit-journal.ts'
import type { Project } from '../project/project.ts'
import { listed } from '../text/text.ts'

/** Returns what to tell the user, or nothing if the edit was still running and has now ended. */
export async function recoverInterruptedEdit(project: Project): Promise<string | undefined> {
  const { root } = project
  const request = {
    holder: 'the recovery of an edit',
    waitSeconds: 30,
    busy: 'specs_busy',
  } as const
  using _lock = await lock({ ...project, primary: root }, 'specs', request)
  const journal = readRecord(editJournalOf(root), journalShape, 'record_unreadable')
  if (!journal) return undefined
  const edited = takeBackEdit(root, journal)
  const rest =
    edited.length > 0 ? ` You have edited these files since, so they stay: ${listed(edited)}` : ''
  return `A command was killed while it wrote the Specs. Its changes are taken back, so run it again.${rest}`
}

/** Each step can be repeated. Returns the files that have neither their old nor their new content. */
export function takeBackEdit(root: string, { pid, files }: EditJournal): string[] {
  for (const folder of new Set(files.map(({ path }) => dirname(join(root, path))))) {
    const drafts = listIfPresent(folder).filter(({ name }) => name.startsWith(draftPrefix(pid)))
    for (const { name } of drafts) rmSync(join(folder, name), { force: true })
  }
  const edited: string[] = []
  const created: string[] = []
  for (const { path, before, after, mode } of files.filter((it) => !isGitMetadata(it.path))) {
    const content = readIfPresent(join(root, path))
    const isWritten = (content ? digest(content) : null) === after
    if (before === null && (isWritten || !content)) created.push(path)
    else if (before !== null && isWritten) {
      replaceFile(join(root, path), Buffer.from(before, 'base64'), mode)
    } else if (content?.toString('base64') !== before) edited.push(path)
  }
  removeFiles(root, created)
  rmSync(editJournalOf(root))
  return edited
}
