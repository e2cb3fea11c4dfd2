import type { Field } from '../../base/json/json.ts'
import { type Claim, loadDocument } from './documents.ts'
import { requireWithin } from './limits.ts'
import { metadataPath, type SpecDocument, SpecModule, type Specs } from './model.ts'
import { collectBindings, collectExternals } from './paths.ts'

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
    collectBindings(specs, module)
    collectExternals(specs, module)
  }
}

function isFirstClaim({ faults }: Specs, claimed: Map<string, string>, claim: Claim): boolean {
  const conflicting = claimed.get(claim.path)
  if (conflicting === undefined) {
    claimed.set(claim.path, claim.module)
    return true
  }
  faults.add({
    rule: 'owns.unique',
    subject: claim.module,
    location: claim.locate(),
    detail: `${claim.module} claims ${claim.path}, which ${conflicting} already owns`,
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
  return new SpecModule(entry, block.title, block.owns)
}
