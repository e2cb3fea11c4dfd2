import { isReserved } from '../../base/coverage.ts'
import type { Field } from '../../base/json.ts'
import { PATH_REMEDY, pathProblem } from '../../base/paths.ts'
import { type Claim, loadDocument } from './documents.ts'
import { requireWithin } from './limits.ts'
import { metadataPath, type SpecDocument, type SpecModule, type Specs } from './model.ts'
import { NOT_A_FILE } from './tree.ts'

/** Reads each registered Module: first all the entries, then the documents that they own. */
export async function loadModules(specs: Specs): Promise<void> {
  const { registry, tree } = specs
  const claimed = new Map<string, string>()
  const load = (claim: Claim) =>
    isFirstClaim(specs, claimed, claim) ? loadDocument(specs, claim) : undefined

  requireWithin('modules', registry.value.modules.length, { path: registry.path })
  await tree.prefetch(registry.value.modules.map(({ entry }) => metadataPath(entry)))
  const registered = new Set<string>()
  for (const [index, { id, entry: path }] of registry.value.modules.entries()) {
    const locate = (field = 'entry') => registry.locate(['modules', index, field])
    if (registered.has(id)) {
      const detail = `${id} is registered twice`
      specs.faults.add({
        rule: 'node.id',
        subject: id,
        location: locate('id'),
        detail,
        remedy: 'Keep one record.',
      })
      continue
    }
    registered.add(id)
    const entry = load({ path, module: id, locate })
    const module = entry && moduleOf(specs, entry)
    if (module) specs.modules.set(id, module)
  }

  const modules = [...specs.modules.values()]
  const owned = modules.flatMap(({ block }) => block.owns)
  requireWithin('documents', owned.length, { path: registry.path })
  await tree.prefetch(owned.map(metadataPath))
  for (const module of modules) {
    const { id, entry, block } = module
    const entryIndex = block.owns.indexOf(entry.path)
    for (const [index, path] of block.owns.entries()) {
      if (index === entryIndex) continue
      const document = load({
        path,
        module: id,
        locate: () => entry.metadata.locate(['module', 'owns', index]),
      })
      if (document) module.documents.push(document)
    }
    collectPaths(specs, module)
  }
}

function isFirstClaim({ faults }: Specs, claimed: Map<string, string>, claim: Claim): boolean {
  const rival = claimed.get(claim.path)
  if (rival === undefined) {
    claimed.set(claim.path, claim.module)
    return true
  }
  faults.add({
    rule: 'owns.unique',
    subject: claim.module,
    location: claim.locate(),
    detail: `${claim.module} claims ${claim.path}, which ${rival} already owns`,
    remedy: 'List it once, in one Module. Another Module can read it through "includes".',
  })
  return false
}

function moduleOf({ faults }: Specs, entry: SpecDocument): SpecModule | undefined {
  const { module: block, document } = entry.metadata.value
  const id = entry.owner
  const fault = (field: Field, detail: string, remedy: string) =>
    faults.add({
      rule: 'document.entry',
      module: id,
      location: entry.metadata.locate(field),
      detail,
      remedy,
    })
  if (!block) {
    const remedy = 'Add "module" with title, owns, contains, uses, includes and participates.'
    fault([], `the entry of ${id} has no "module" block`, remedy)
    return undefined
  }
  if (!block.owns.includes(entry.path)) {
    fault(['module', 'owns'], `"owns" omits the entry of ${id}`, `Add "${entry.path}" to it.`)
  }
  if (document.role !== 'module' || !entry.path.endsWith('module.md')) {
    const remedy = 'Name the entry module.md and give it "role": "module".'
    fault(['document', 'role'], `${entry.path} cannot be the entry of ${id}`, remedy)
  }
  return { id, entry, block, documents: [entry], entries: [], externals: [] }
}

function collectPaths({ tree, faults }: Specs, module: SpecModule): void {
  const isUsable = (path: string, rule: string, { metadata }: SpecDocument, field: Field) => {
    const problem = pathProblem(path) ?? (tree.kind(path) === 'link' ? NOT_A_FILE.link : undefined)
    if (problem === undefined) return true
    const detail = `the path "${path}" ${problem}`
    const remedy = problem === NOT_A_FILE.link ? 'Name the real file or folder.' : PATH_REMEDY
    faults.add({ rule, module: module.id, location: metadata.locate(field), detail, remedy })
    return false
  }
  for (const document of module.documents) {
    for (const [index, { type, entries }] of (document.metadata.value.defines ?? []).entries()) {
      if (type !== 'realization') continue
      for (const [position, path] of entries.entries()) {
        const field = ['defines', index, 'entries', position]
        if (isUsable(path, 'binds.exists', document, field) && !isReserved(path))
          module.entries.push(path)
      }
    }
  }
  for (const [index, { kind, target }] of module.block.includes.entries()) {
    const field = ['module', 'includes', index, 'target']
    if (kind !== 'external' || !isUsable(target, 'external.exists', module.entry, field)) continue
    // No Module can bind generated files, but one may read them.
    if (!isReserved(target) || target.startsWith('generated/')) module.externals.push(target)
  }
}
