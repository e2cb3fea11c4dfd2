import { nameOf, parentOf, withoutSlash } from '../../base/files/paths.ts'
import { singleSpaced } from '../../base/text/text.ts'
import { languageOf } from '../drift/codebase/languages.ts'
import { checkIds, checkTitle, shortName } from '../edit/identity.ts'
import type { SpecModule } from '../load/model.ts'
import { escapeMarkdown } from '../markdown-text.ts'
import type { Draft } from './draft/draft.ts'
import { readPending, replaceLines } from './draft/passages.ts'
import { moveChecks } from './references/checks.ts'
import { Renaming } from './references/renaming.ts'
import { rewriteReferences } from './references/rewrite.ts'
import { identifyRealization } from './steps/move-paths.ts'
import { moveRecord, recordFormerIds, releaseFormerId } from './steps/registry.ts'
import { holdsOnly, renameIds, requireFreePaths } from './steps/succession.ts'

export async function renameModule(draft: Draft, old: string, id: string, title?: string) {
  const module = draft.module(old)
  const renaming = new Renaming()
  if (title !== undefined) retitle(draft, renaming, module, singleSpaced(title))
  else if (id !== old) {
    const command = `concorde module rename ${id} ${id} --title TITLE`
    draft.notes.push(`Its title is still "${module.block.title}". To change that too: ${command}`)
  }
  if (id !== old) {
    checkIds(draft.before, id)
    await renameIds(draft, renaming, old, id)
    await moveFolder(draft, renaming, module, id)
    releaseFormerId(draft, id)
    recordFormerIds(draft, old, [old])
    moveChecks(draft, old, id)
    moveRecord(draft, old, { id, entry: renaming.path(module.entry.path) })
  }
  await rewriteReferences(draft, renaming)
  await draft.reload()
}

/** Documents move only out of a folder that is named for the Module and holds no code. */
async function moveFolder(draft: Draft, renaming: Renaming, module: SpecModule, id: string) {
  const folder = parentOf(module.entry.path)
  const [old, now] = [shortName(module.id), shortName(id)]
  const lastPart = (name: string) => name.replace(/.*\./, '')
  const name =
    nameOf(folder) === old ? now : nameOf(folder) === lastPart(old) ? lastPart(now) : undefined
  const { files } = await draft.tree.listing()
  if (!name || name === nameOf(folder)) return
  if (files.some((path) => path.startsWith(folder) && languageOf(path))) return

  const target = `${parentOf(folder)}${name}/`
  const moving = module.documents.map(({ path }) => path).filter((path) => path.startsWith(folder))
  for (const path of moving) renaming.moveDocument(path, target + path.slice(folder.length))
  await requireFreePaths(
    draft,
    moving.map((path) => renaming.path(path)),
  )
  if (await holdsOnly(draft, folder, moving))
    renaming.files.set(withoutSlash(folder), withoutSlash(target))
  else draft.notes.push(`The other files in ${folder} stay there.`)
}

/** Changes the title where it stands alone. In a sentence it is the author's word, and stays. */
function retitle(draft: Draft, renaming: Renaming, module: SpecModule, title: string): void {
  const old = module.block.title
  if (title === old) return
  checkTitle(draft.before, title, module.id)
  renaming.titles.set(module.entry.path, [old, title])
  draft.editBlock(module.id, (block) => {
    block.title = title
  })
  for (const document of module.documents) {
    const { markdown } = readPending(draft, document.path)
    const heading = markdown.blocks.find(({ level }) => level === 1)
    const words = heading && markdown.inline(heading).text
    const prefix = ['', 'Promises of '].find((each) => words === each + old)
    if (heading && prefix !== undefined) {
      replaceLines(draft, document.path, heading, [`# ${prefix}${escapeMarkdown(title)}`])
    }
    draft.editMetadata(document.path, ({ defines = [] }) => {
      for (const each of defines) {
        if (each.title.startsWith(`${old} `) && identifyRealization(draft, document, each))
          each.title = title + each.title.slice(old.length)
      }
    })
  }
}
