import { existsSync, rmdirSync } from 'node:fs'
import { join } from 'node:path'
import type { Uninstalled } from '#schemas/uninstalled'
import { Refusal } from '../../base/errors/refusal.ts'
import { listIfPresent, statIfPresent } from '../../base/files/files.ts'
import { foldersAbove, sortedByBytes, withoutSlash } from '../../base/files/paths.ts'
import { RECEIPT } from '../../base/parts.ts'
import { FRAMEWORK, LAUNCHER, UPDATE_MARK, WORKTREES } from '../../base/project/file-names.ts'
import type { Project } from '../../base/project/project.ts'
import { listed } from '../../base/text/text.ts'
import { readAmendable, throughLinks } from './amendment.ts'
import type { Changes } from './changes.ts'
import { listClaudeSettings } from './claude-code.ts'
import { claudeMdBlock } from './guidance.ts'
import { openTasks } from './idle.ts'
import { ignoreRules, RECORD_RULES } from './ignore-rules.ts'
import { ignoredPaths } from './ignored-paths.ts'
import * as places from './places.ts'
import type { Installed } from './receipt.ts'
import { toolIgnores } from './tool-ignores.ts'

/** The framework is last, so that a kill leaves it there to complete the work. */
const OWN = [
  ...[places.NPM_IGNORE, places.PROTOCOL, UPDATE_MARK, '.concorde/locks', '.concorde/pending'],
  RECEIPT,
  ...[places.LAUNCHER_ATTRIBUTES, LAUNCHER, FRAMEWORK],
]

/** Notes in `changes` how to take out what the installer put in. */
export function planUninstallation(changes: Changes, installed: Installed): Uninstalled {
  requireNoTasks(changes.project)
  const { parts, created, foundEmpty, isPython } = installed
  const { root } = changes.project
  const skill = throughLinks(root, places.SKILL)
  const tools = toolIgnores(root, ignoredPaths(root, skill, []))
  const settings = listClaudeSettings(parts)
  const removed = [...(isPython ? places.PYTHON_LEFTOVERS : []), skill, ...OWN].filter((path) =>
    changes.has(path),
  )
  const amended: string[] = []
  for (const amendment of [ignoreRules(parts), claudeMdBlock(root, parts), ...settings, ...tools]) {
    const { path, text } = readAmendable(changes, amendment)
    const rest = amendment.remove(text, path, foundEmpty[path])
    if (rest === text) continue
    if (created.includes(path) && ['', '{}'].includes(rest.trim())) {
      removed.unshift(path)
    } else {
      changes.amend(path, Buffer.from(rest, amendment.encoding))
      amended.push(path)
    }
  }
  for (const path of removed) changes.remove(path)

  // Our ignore rules go, and what was recorded must not turn up as untracked files.
  const kept = RECORD_RULES.filter((folder) => entriesOf(changes.project, folder) > 0)
  for (const folder of kept) changes.place(`${folder}.gitignore`, '*\n')
  return { removed: sortedByBytes(removed), amended: sortedByBytes(amended), kept }
}

export function removeEmptyFolders(project: Project, { removed }: Uninstalled): void {
  const folders = new Set([...removed.flatMap(foldersAbove), ...RECORD_RULES, `${WORKTREES}/`])
  // A link to a folder is the user's, and so is the folder that it leads to.
  const links = foldersAbove(places.SKILL).filter((folder) => isLink(project, folder))
  const targets = links.map((link) => `${throughLinks(project.root, link)}/`)
  for (const folder of sortedByBytes(folders).reverse()) {
    const path = join(project.root, folder)
    if (targets.includes(folder) || isLink(project, folder)) continue
    if (existsSync(path) && entriesOf(project, folder) === 0) rmdirSync(path)
  }
}

function isLink({ root }: Project, folder: string): boolean {
  return statIfPresent(join(root, withoutSlash(folder)))?.isSymbolicLink() === true
}

function entriesOf({ root }: Project, folder: string): number {
  return listIfPresent(join(root, folder)).length
}

function requireNoTasks(project: Project): void {
  const ids = openTasks(project).map(({ id }) => id)
  if (ids.length === 0) return
  throw new Refusal({
    code: 'tasks_open',
    reason: 'decision',
    detail: `nothing could end these tasks afterwards: ${listed(ids)}`,
    remedy: 'End each with concorde task merge or concorde task close, then uninstall.',
  })
}
