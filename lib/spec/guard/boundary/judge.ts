/** The one decision on whether an everyday agent may write a file. Every agent's hooks end here. */
import { join } from 'node:path'
import { readIfPresent, unlessUnreadable } from '../../../base/files/files.ts'
import { parentOf, pathProblem } from '../../../base/files/paths.ts'
import { isGitMetadata } from '../../../base/ownership/entries.ts'
import { folderOf, modulesNeededFor, Ownership } from '../../../base/ownership/ownership.ts'
import { isProtected } from '../../../base/ownership/protected-paths.ts'
import { listed } from '../../../base/text/text.ts'
import { metadataPath } from '../../load/model.ts'
import { WorktreeTree } from '../../load/worktree-tree.ts'
import { type Checkout, isMetadata } from './checkout.ts'
import { type Claim, mentionsClaim, readClaims, subtractClaims } from './claims.ts'
import type { Layout } from './layout.ts'
import { isSwitch } from './switches.ts'

/** The agents' plans and memories, in the folders that otherwise hold their settings. */
const AGENT_NOTES =
  /^\.(?:claude|codex|cursor|gemini|opencode)\/(?:plans|memory|agent-memory(?:-local)?|tmp)\//

export interface Write {
  path: string
  /** Gives the text that the file would have. Absent for a write that has happened already. */
  apply?(text: string): string | undefined
  removes?: boolean
}

export interface Objection {
  path: string
  /** The rest of a sentence that starts with the path. */
  reason: string
  /** The Modules whose focus would allow the write. */
  owners?: string[]
  /** Whether the user can allow it with `--allow`. */
  canBeAllowed?: boolean
}

/** One objection for each write that the focus does not allow. */
export async function judgeWrites(checkout: Checkout, writes: Write[]): Promise<Objection[]> {
  if (!checkout.focus || writes.length === 0) return []
  const { task } = checkout.focus
  const isAwayFromTask = checkout.borrowsFocus && task !== null
  const levels = await checkout.levels()
  const isGranted = (path: string) => !isAwayFromTask && levels.of(path) === 'rw'
  const doubtful = writes.filter(({ path, removes }) => removes || !isGranted(path))
  const modules = doubtful.length > 0 ? await checkout.listModules() : []
  if (modules.length === 0) return []

  const layout = await checkout.layout()
  const ownership = new Ownership(layout.bindings, layout.excluded)
  const scope = { checkout, layout, modules, ownership }
  const ignored = await findIgnored(checkout.root, doubtful)
  return doubtful.flatMap((write): Objection | [] => {
    const { path } = write
    const module = layout.documents.get(path) ?? ''
    // A Module without its entry is a fault of the registry, which the agent could then rewrite.
    if (write.removes && path.replace(/\.json$/, '') === layout.entries.get(module)) {
      return { path, reason: `is the entry of ${module}, which cannot do without it` }
    }
    if (isGranted(path) || AGENT_NOTES.test(path)) return []
    const isFree = ignored.has(path) && !layout.documents.has(path)
    const objection = isAwayFromTask
      ? { reason: `is outside the worktree of the task ${task}, where this session works` }
      : judgeWrite(scope, write, isFree, () => levels.of(path) === 'ro')
    return objection ? { path, ...objection } : []
  })
}

interface Scope {
  checkout: Checkout
  layout: Layout
  modules: string[]
  ownership: Ownership
}

type Verdict = Omit<Objection, 'path'> | undefined

function judgeWrite(
  scope: Scope,
  write: Write,
  isFree: boolean,
  isReadOnly: () => boolean,
): Verdict {
  const { checkout, layout, modules, ownership } = scope
  const { path } = write
  const owner = layout.documents.get(path) ?? findOwnerOfNewDocument(scope, path)
  const isOwn = owner !== undefined && modules.includes(owner)
  if (isOwn || layout.broken.has(path)) {
    return isMetadata(path) ? judgeMetadata(scope, write, isOwn) : undefined
  }
  if (isGitMetadata(path) || /^\.concorde(?:\/|$)/i.test(path)) {
    return { reason: `is one of ${isGitMetadata(path) ? 'Git' : 'Concorde'}'s own files` }
  }
  const isInstalled = layout.installed.includes(path)
  const isSetting = isProtected(path) || isSwitch(checkout.project, join(checkout.root, path))
  if (isSetting || isInstalled || (!owner && isReadOnly())) {
    return { reason: 'configures an agent, an editor, a Git hook or CI', canBeAllowed: true }
  }
  if (isFree) return undefined
  if (owner) return { reason: `is a Spec of ${owner}`, owners: [owner], canBeAllowed: true }
  const owners = modulesNeededFor(path, ownership.of(path)).filter((id) => !modules.includes(id))
  return owners.length > 0
    ? { reason: `belongs to ${listed(owners)}`, owners, canBeAllowed: true }
    : { reason: 'belongs to no Module', canBeAllowed: !pathProblem(path) }
}

/** A Module may get a new document beside its entry, unless another Module binds the files there. */
function findOwnerOfNewDocument({ layout, modules, ownership }: Scope, path: string) {
  const folder = parentOf(path)
  if (folder === '' || !/\.md(?:\.json)?$/.test(path) || isProtected(path)) return undefined
  const isTaken = ownership
    .of(path)
    .some((binding) => !modules.includes(binding.module) && folderOf(binding) === folder)
  return isTaken
    ? undefined
    : modules.find((id) => parentOf(layout.entries.get(id) ?? '') === folder)
}

function judgeMetadata(scope: Scope, { path, apply, removes }: Write, isOwn: boolean): Verdict {
  if (!apply || (removes && isOwn)) return undefined
  const { checkout, layout } = scope
  const bytes = unlessUnreadable(() => readIfPresent(join(checkout.root, path)))
  const before = bytes?.toString().replaceAll('\r\n', '\n') ?? ''
  const after = apply(before)
  const refuse = (problem: string) => ({
    reason: `says which files a Module owns, and ${problem}`,
    canBeAllowed: true,
  })
  if (after === undefined) {
    return refuse('the result of this edit is not certain. Write the whole file instead')
  }
  const [former, claims] = [readClaims(before), readClaims(after)]
  if (!claims) {
    // Mending a file may take several edits, but they must not smuggle a path in.
    const addsText = after.match(/"[^"\n]*"/g)?.some((text) => !before.includes(text))
    return former || addsText ? refuse('this edit would not leave it valid JSON') : undefined
  }
  const inForce = layout.bindings.filter(({ document }) => metadataPath(document.path) === path)
  const added = subtractClaims(claims, [...inForce, ...(former ?? [])]).filter(
    (claim) => !(!former && mentionsClaim(before, claim)) && !isHarmless(scope, claim, path, isOwn),
  )
  // What another Module gives up could fall to the focus.
  const dropped = isOwn ? [] : subtractClaims(inForce, claims)
  const changed = [...added, ...dropped].map((claim) => claim.path)
  return changed.length > 0 ? refuse(`this edit would rebind ${listed(changed, 5)}`) : undefined
}

/** Whether the claim gives the Module only what the focus has already. */
function isHarmless(scope: Scope, claim: Claim, metadata: string, isOwn: boolean): boolean {
  const { layout, modules, ownership } = scope
  const { kind, path, open } = claim
  if (kind === 'glossary') return path === layout.glossary
  if (kind === 'document') {
    const owner = layout.documents.get(path) ?? (isOwn && findOwnerOfNewDocument(scope, path))
    return owner === layout.documents.get(metadata)
  }
  const owners = ownership.of(path)
  const isFile = kind === 'entry' && !path.endsWith('/')
  return (
    isOwn &&
    isFile &&
    !open &&
    owners.length > 0 &&
    owners.every(({ module }) => modules.includes(module))
  )
}

/** A write that has happened was found in Git's status, so it is not ignored. */
function findIgnored(root: string, writes: Write[]): Promise<Set<string>> {
  const paths = writes.flatMap(({ path, apply }) => (apply && !isGitMetadata(path) ? path : []))
  // Git refuses to answer for a path in a submodule.
  return new WorktreeTree(root).ignored(paths).catch(() => new Set())
}
