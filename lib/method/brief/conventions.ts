/**
 * Puts the project's CLAUDE.md and AGENTS.md files into a brief. The agents' own loading of them is
 * off, because it ignores the grant.
 */

import { posix } from 'node:path'
import type { Grant } from '#schemas/grant'
import section from '../../../share/prompts/method/common/conventions.md'
import more from '../../../share/prompts/method/common/more-conventions.md'
import { foldersAbove, nameOf, parentOf } from '../../base/files/paths.ts'
import { Levels, writablePaths } from '../../base/ownership/levels.ts'
import { folderOf as folderOfBinding } from '../../base/ownership/ownership.ts'
import { type InstructionFile, InstructionFiles } from './instruction-files.ts'
import { fenced, fillTemplate, firstBullets } from './markdown.ts'

const NAMES = ['CLAUDE.md', 'AGENTS.md']

/** Claude Code warns of a CLAUDE.md above 40,000 characters, and follows imports five deep. */
const LIMITS = { characters: 40_000, importDepth: 5 }

/** A file is left out if less than this much of it would fit. */
const SHORTEST_PART = 2000

/**
 * Returns an empty string if the grant makes no such file readable. `base` is the commit where the
 * task's change begins.
 */
export async function readConventions(root: string, grant: Grant, base: string): Promise<string> {
  // A reviewer goes by the conventions that stood before the change that it reviews.
  const isReviewer = writablePaths(grant).length === 0
  const files = await InstructionFiles.open(root, grant, isReviewer ? base : undefined)
  const all = files
    .named(NAMES)
    .sort((left, right) => folderOf(left).length - folderOf(right).length)
  if (all.length === 0) return ''

  // Other Modules' `open` files are left out, or the conventions of every test folder would be
  // included.
  const { owners, modules } = grant
  const bindings = owners?.bindings.map((each) => ({ ...each, open: false })) ?? []
  const own = writablePaths(grant).filter(
    ({ open, module = '' }) => !open || modules.includes(module),
  )
  const levels = new Levels({ ...grant, owners: owners && { ...owners, bindings } })
  const places = own.map(({ kind, path }) =>
    kind === 'entry' ? path : folderOfBinding({ kind, path }),
  )
  const workFolders = new Set(['', ...places, ...places.flatMap(foldersAbove)])
  const appliesToWork = (path: string) =>
    workFolders.has(folderOf(path)) || levels.takesNewFiles(folderOf(path))
  const shown = await readWithImports(files, all.filter(appliesToWork))
  const others = all.filter(
    (path) => !appliesToWork(path) && !shown.some((file) => file.path === path),
  )
  return formatConventions(shown, others)
}

/** The folder that a file applies to. */
function folderOf(path: string): string {
  return parentOf(path).replace(/(?<=^|\/)\.claude\/$/, '')
}

/** Each file is followed by those that it imports. A link or a copy of another file is left out. */
async function readWithImports(
  files: InstructionFiles,
  paths: string[],
): Promise<InstructionFile[]> {
  const found: InstructionFile[] = []
  const visited = new Set<string>()
  const visit = async (path: string, depth: number) => {
    if (visited.has(path) || depth > LIMITS.importDepth) return
    visited.add(path)
    const file = await files.read(path)
    const isCopy = (other: InstructionFile) =>
      other.text === file?.text && (depth > 0 || path.startsWith(folderOf(other.path)))
    if (!file?.text || found.some(isCopy)) return
    found.push(file)
    for (const target of findImports(file)) await visit(target, depth + 1)
  }
  for (const path of paths) await visit(path, 0)
  return found
}

/**
 * Finds each `@path` outside code, and each Markdown link to another such file. Both are relative
 * to the file's folder.
 */
function findImports({ text, realPath }: InstructionFile): string[] {
  const prose = text.replace(/^\s*(`{3,}|~{3,})[\s\S]*?^\s*\1|`[^`\n]*`/gm, '')
  const imports = [...prose.matchAll(/(?<=^|\s)@((?:\\ |\S)+)/g)].flatMap(([, typed = '']) => {
    const path = typed.replaceAll('\\ ', ' ')
    return [path, path.replace(/[.,;:!?)]+$/, '')]
  })
  const links = [...prose.matchAll(/\]\(([^)\s#]+)/g)]
    .map(([, path = '']) => path)
    .filter((path) => NAMES.includes(nameOf(path)))
  return [...imports, ...links]
    .filter((path) => !path.startsWith('/'))
    .map((path) => posix.join(parentOf(realPath), path))
}

function formatConventions(files: InstructionFile[], others: string[]): string {
  const parts: string[] = []
  const unshown: string[] = []
  let room = LIMITS.characters
  for (const { path, text } of files) {
    // A long file gets at most half of the remaining space, so that the others still fit.
    const part = text.length <= room ? text : text.slice(0, text.lastIndexOf('\n', room / 2) + 1)
    if (part !== text) unshown.push(path)
    if (part !== text && part.length < SHORTEST_PART) continue
    parts.push(`### ${path}${part === text ? '' : ' (its beginning)'}\n\n${fenced(part.trimEnd())}`)
    room -= part.length
  }
  const named = [...unshown, ...others]
  if (named.length > 0) parts.push(fillTemplate(more, { paths: firstBullets(named) }))
  return parts.length > 0 ? fillTemplate(section, { files: parts.join('\n\n') }) : ''
}
