import type { DocsiteProposal } from '#schemas/docsite-proposal'
import { chooseEntries } from '../../edit/entries.ts'
import { shortName } from '../../edit/identity.ts'
import type { PendingEdits } from '../../edit/pending-edits.ts'
import { addRealization } from '../../edit/realizations.ts'
import { ownershipOf } from '../../grant/bindings.ts'
import { filesOf, type Specs } from '../../load/model.ts'
import { rootModule } from '../site/modules.ts'
import { WORKFLOW } from './template.ts'

type Binding = DocsiteProposal['binding']

/** A realization of the root Module, for those of `paths` that no entry covers yet. */
export function bindingFor(specs: Specs, paths: string[]): Binding {
  const bound = [...specs.modules.values()].flatMap(({ entries }) => entries)
  const unbound = paths.filter((path) => ownershipOf(specs).of(path).length === 0)
  if (unbound.length === 0) return null
  const others = [...bound, ...[...specs.documents.values()].flatMap(filesOf)]
  // The workflow is bound as a single file, because the other workflows do not belong to the site.
  const site = unbound.filter((path) => path !== WORKFLOW)
  const root = rootModule(specs)
  return {
    document: root.entry.path,
    id: `realization.${shortName(root.id)}.docsite`,
    title: 'Documentation site',
    prose: 'The documentation site publishes these Specs. Its pages are generated from them.',
    entries: [...unbound.filter((path) => path === WORKFLOW), ...chooseEntries(site, others)],
  }
}

/** Declares the realization, or adds the entries to it where an earlier proposal declared it. */
export function bind(edits: PendingEdits, specs: Specs, binding: NonNullable<Binding>): void {
  const root = rootModule(specs)
  const { metadata } = root.entry
  const index = (metadata.value.defines ?? []).findIndex(({ id }) => id === binding.id)
  if (index < 0) addRealization(edits, root, binding)
  else
    for (const entry of binding.entries)
      edits.setJson(metadata, ['defines', index, 'entries', -1], entry)
}
