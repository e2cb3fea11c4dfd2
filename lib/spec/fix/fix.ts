/** Makes those corrections to a worktree's Specs that have only one right answer. */

import type { Mend } from '#schemas/fix'
import { Refusal } from '../../base/errors/refusal.ts'
import { EditedTree } from '../edit/edited-tree.ts'
import { exclusively } from '../edit/exclusive.ts'
import { EMPTY_GLOSSARY, GLOSSARY_NAME } from '../edit/glossary.ts'
import { requireSingleRoot, specsFolderOf } from '../edit/identity.ts'
import { PendingEdits } from '../edit/pending-edits.ts'
import type { Specs } from '../load/model.ts'
import { loadSpecs, openSpecs } from '../load/specs.ts'
import { refreshRegistry } from '../registry.ts'
import { SpecIndex } from '../validation/model/spec-index.ts'
import { runRules } from '../validation/validate.ts'
import { fixExposedPaths } from './exposed-paths.ts'
import { fixFormerIds } from './former-ids.ts'
import { fixMissingPaths } from './missing-paths.ts'
import { fixUnownedFiles } from './unowned-files.ts'

/** One kind of fix. It adds to the pending edits, and returns what it changed. */
export type Fixer = (root: string, specs: Specs, edits: PendingEdits) => Mend[] | Promise<Mend[]>

const PATH_FIXERS = [fixMissingPaths, fixUnownedFiles, fixExposedPaths]

export function writeFixes(root: string, extraFixers: Fixer[] = []) {
  return exclusively(root, async () => {
    const fixes = await planFixes(root, extraFixers)
    fixes.edits.writeWithJournal()
    return fixes
  })
}

/**
 * Prepares the standard fixes and the extra ones, and writes nothing. `findings` validates the Specs as
 * the fixes would leave them.
 */
export async function planFixes(root: string, extraFixers: Fixer[] = []) {
  const written = await openSpecs(root, { listing: true })
  // Unreadable metadata might bind any file, so no fix is safe then.
  written.faults.refuse()
  // The registry comes last, since it mirrors what the others write.
  const fixers = [...PATH_FIXERS, fixFormerIds, ...extraFixers, fixRegistry]
  const { edits, mends, specs } = await applyFixers(written, fixers)
  return { edits, mends, findings: () => runRules(new SpecIndex(root, specs)) }
}

/** Prepares only the fixes for new, moved and deleted files. The Specs may be those of a commit. */
export function planPathFixes(written: Specs) {
  return applyFixers(written, PATH_FIXERS)
}

async function applyFixers(written: Specs, fixers: Fixer[]) {
  const { tree } = written
  const edits = new PendingEdits(tree.root, tree)
  const mends: Mend[] = []
  let specs = written
  for (const fixer of fixers) {
    const made = await fixer(tree.root, specs, edits)
    mends.push(...made)
    if (made.length > 0) specs = await loadSpecs(new EditedTree(tree, edits.contents))
  }
  return { edits, mends, specs }
}

function fixRegistry(_root: string, specs: Specs, edits: PendingEdits): Mend[] {
  const { registry } = specs
  const { mirrored, stale } = refreshRegistry(specs)
  return stale.map(({ id, index, fields }) => {
    const record: Record<string, unknown> = { ...mirrored.modules[index] }
    for (const field of fields) edits.setJson(registry, ['modules', index, field], record[field])
    return { kind: 'registry', module: id, path: registry.path }
  })
}

export function addGlossary(_root: string, specs: Specs, edits: PendingEdits): Mend[] {
  if (specs.glossary) return []
  const { id, entry } = requireSingleRoot(specs)
  const path = specsFolderOf(specs) + GLOSSARY_NAME
  if (specs.tree.kind(path) !== 'missing') {
    throw new Refusal({
      code: 'path_in_use',
      detail: 'the glossary would go here, but this path is taken',
      remedy: `Move it away. If it is the glossary, add "glossary": "${path}" to the "module" block in ${entry.metadata.path}.`,
      location: { path },
    })
  }
  edits.create(path, EMPTY_GLOSSARY)
  edits.setJson(entry.metadata, ['module', 'glossary'], path)
  return [{ kind: 'glossary', module: id, path }]
}

export function describeFix({ kind, module, path, to }: Mend): string {
  const sentences: Record<Mend['kind'], string> = {
    deleted: `${module} no longer lists ${path}, which is gone`,
    renamed: `${module} lists ${to} in place of ${path}, which was renamed`,
    unowned: `${module} now owns ${path}`,
    uses: `${module} now uses ${to}, which ${path} imports`,
    verifies: `${path} declares ${to} by its new id`,
    glossary: `${module} has a glossary, ${path}`,
    registry: `${path} has the current record of ${module}`,
  }
  return sentences[kind]
}
