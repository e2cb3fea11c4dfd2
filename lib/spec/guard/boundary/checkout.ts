import { foldersAbove } from '../../../base/files/paths.ts'
import { type Boundary, Levels } from '../../../base/ownership/levels.ts'
import { folderOf } from '../../../base/ownership/ownership.ts'
import { RECEIPT } from '../../../base/parts.ts'
import { CONFIG } from '../../../base/project/file-names.ts'
import { type Focus, readFocus } from '../../../base/project/focus.ts'
import { followFormerIds } from '../../../base/project/former-ids.ts'
import type { Project } from '../../../base/project/project.ts'
import type { Specs } from '../../load/model.ts'
import type { Layout, PresentSpecs } from './layout.ts'
import { forgetBoundary, readStoredBoundary, storeBoundary } from './stored.ts'

/** A worktree as one call of the guard sees it. Each part is read when it is first needed. */
export class Checkout {
  readonly project: Project
  readonly root: string
  readonly focus: Focus | undefined
  /** The focus is that of the worktree in which the session began, since this one has none. */
  readonly borrowsFocus: boolean
  readonly #openedAt = Date.now()
  #specs: Promise<PresentSpecs> | undefined
  #layout: Promise<Layout> | undefined
  #levels: Promise<Levels> | undefined

  constructor(project: Project, home?: Checkout) {
    const own = readFocus(project.root)
    this.project = project
    this.root = project.root
    this.focus = own ?? home?.focus
    this.borrowsFocus = !own && this.focus !== undefined
  }

  get hasReadSpecs(): boolean {
    return this.#specs !== undefined
  }

  specs(): Promise<PresentSpecs> {
    this.#specs ??= loadLayoutCode().then(({ readPresentSpecs }) => readPresentSpecs(this.root))
    return this.#specs
  }

  /** Undefined while they have a fault. */
  async soundSpecs(): Promise<Specs | undefined> {
    const { specs, faults } = await this.specs()
    return faults.length === 0 ? specs : undefined
  }

  layout(): Promise<Layout> {
    this.#layout ??= loadLayoutCode().then(async ({ readLayout }) =>
      readLayout(this.root, await this.specs()),
    )
    return this.#layout
  }

  /** The Modules in focus, under the ids that the Specs have for them now. With none, nothing is refused. */
  async listModules(): Promise<string[]> {
    if (!this.focus) return []
    const specs = await this.soundSpecs()
    const known = specs?.modules ?? (await this.layout()).entries
    const cannotTell =
      known.size === 0 && (await this.specs()).faults[0]?.code !== 'not_initialized'
    const { modules } = this.focus
    const isOutdated = specs && modules.some((id) => !known.has(id))
    const present = isOutdated ? followFormerIds(modules, specs.registry.value.modules) : modules
    return present.filter((id) => cannotTell || known.has(id))
  }

  /** What may be written whatever the edit is. That leaves out metadata, which could bind more files. */
  levels(): Promise<Levels> {
    this.#levels ??= this.#findBoundary().then((boundary) => new Levels(boundary))
    return this.#levels
  }

  async #findBoundary(): Promise<Boundary> {
    const stored = this.borrowsFocus ? undefined : readStoredBoundary(this.project)
    if (stored) return stored
    const { findProtectedPlaces } = await import('../../../base/ownership/protected-places.ts')
    const { readPathSettings } = await import('../../../base/git/path-settings.ts')
    const [places, layout] = await Promise.all([findProtectedPlaces(this.root), this.layout()])
    const focus = this.focus && { ...this.focus, modules: await this.listModules() }
    const boundary = computeBoundary(layout, focus, places)
    const specs = await this.soundSpecs()
    if (this.borrowsFocus) return boundary
    if (specs) {
      const paths = [CONFIG, RECEIPT, specs.registry.path, ...listMetadata(layout, boundary)]
      // Git's settings name the hooks and the filters, which are protected.
      const settings = new Set((await readPathSettings(this.root)).files)
      const sources = [...settings, ...paths.map((path) => `${this.root}/${path}`)]
      storeBoundary(this.project, boundary, sources, this.#openedAt)
    } else forgetBoundary(this.project)
    return boundary
  }
}

/** Most calls after an edit need no Specs, and would only wait for their loader. */
function loadLayoutCode() {
  return import('./layout.ts')
}

export function isMetadata(path: string): boolean {
  return path.endsWith('.md.json')
}

/** Any Module's metadata could claim a file of the focus. The focused Modules come first, then their neighbours. */
function listMetadata({ documents }: Layout, { modules, owners }: Boundary): string[] {
  const neighbours = new Set(owners?.bindings.map(({ module }) => module))
  const rankOf = (id: string) => (modules?.includes(id) ? 0 : neighbours.has(id) ? 1 : 2)
  return [...documents]
    .filter(([path]) => isMetadata(path))
    .sort(([, left], [, right]) => rankOf(left) - rankOf(right))
    .map(([path]) => path)
}

function computeBoundary(layout: Layout, focus: Focus | undefined, places: string[]): Boundary {
  const { modules = [], allow } = focus ?? {}
  const writable = layout.bindings.filter(({ module, open }) => open || modules.includes(module))
  // What lies neither above nor below a writable folder changes no answer, and would only take time to load.
  const folders = new Set(writable.map(folderOf))
  const above = new Set(['', ...[...folders].flatMap(foldersAbove)])
  const liesInside = (path: string) =>
    [path, ...foldersAbove(path), ''].some((it) => folders.has(it))
  const bindings = layout.bindings
    .filter((binding) => above.has(folderOf(binding)) || liesInside(folderOf(binding)))
    .map(({ kind, path, module, open }) => ({ kind, path, module, ...(open && { open }) }))
  const excluded = layout.excluded.filter((path) => above.has(path) || liesInside(path))
  const owners = { bindings, excluded }

  const readings = [...layout.documents].flatMap(([path, module]) =>
    modules.includes(module) && !isMetadata(path) ? path : [],
  )
  const own = [...readings, ...(layout.glossary ? [layout.glossary] : [])]
  // An entry for a folder covers the Specs and the installer's files in it too.
  const byBindings = new Levels({ entries: [], modules, owners })
  const covered = [...layout.documents.keys(), ...layout.installed].filter(
    (path) => liesInside(path) && byBindings.of(path) === 'rw',
  )
  const entries = [
    ...covered.map((path) => ({ path, level: 'ro' as const })),
    ...own.map((path) => ({ path, level: 'rw' as const })),
  ]
  return { entries, modules, owners, protected: places, allow }
}
