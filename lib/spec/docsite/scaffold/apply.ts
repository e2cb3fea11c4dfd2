import { isDeepStrictEqual } from 'node:util'
import proposalShape, { type DocsiteProposal } from '#schemas/docsite-proposal'
import type { JsonFile } from '../../../base/json/json.ts'
import { listed } from '../../../base/text/text.ts'
import { parseResult } from '../../../cli/produced.ts'
import { EditedTree } from '../../edit/edited-tree.ts'
import { exclusively } from '../../edit/exclusive.ts'
import { PendingEdits } from '../../edit/pending-edits.ts'
import { refuseNewErrors } from '../../edit/validate-edits.ts'
import type { Specs } from '../../load/model.ts'
import { openSpecs } from '../../load/specs.ts'
import { SpecIndex } from '../../validation/model/spec-index.ts'
import { readCollections } from '../site/collections.ts'
import { readSettings } from '../site/settings.ts'
import { bind } from './binding.ts'
import { proposeSite } from './propose.ts'

const REMEDY = 'Make a new proposal with: concorde docsite --propose'

/** Creates the files of a proposal and binds them, or changes nothing. Running it again is harmless. */
export async function applySite(root: string, bytes: Buffer, source: string) {
  const file = parseResult(bytes, source, proposalShape, 'invalid_proposal')
  const result = file.value
  return exclusively(root, async () => {
    const specs = await openSpecs(root)
    const isBound = checkAgainstProject(specs, file)
    const edits = new PendingEdits(root)
    for (const { path, content } of result.files) {
      if (specs.tree.kind(path) === 'missing') edits.create(path, content)
    }
    if (result.binding && !isBound) bind(edits, specs, result.binding)
    // The settings may have been edited in the proposal.
    await readCollections(specs, readSettings(new EditedTree(root, edits.contents)))
    await refuseNewErrors(new SpecIndex(root, specs), edits, [])
    edits.write()
    return { result, written: [...edits.contents.keys()] }
  })
}

/** Tells whether all the files are bound already, as they are when a proposal is applied again. */
function checkAgainstProject(specs: Specs, file: JsonFile<DocsiteProposal>): boolean {
  const { files, binding, github_pages, source_digest } = file.value
  const ours = new Map(files.map(({ path, content }) => [path, content]))
  const fresh = proposeSite(specs, { githubPages: github_pages, ours })
  if (!isDeepStrictEqual(pathsOf(file.value), pathsOf(fresh))) {
    const detail = `a proposal holds exactly these files: ${listed(pathsOf(fresh), 20)}`
    throw file.refusal('invalid_proposal', ['files'], detail, REMEDY)
  }
  if (!fresh.binding) return true
  if (source_digest !== fresh.source_digest) {
    const detail = "the Modules' entries changed after this proposal was made"
    throw file.refusal('stale_proposal', ['source_digest'], detail, REMEDY)
  }
  const { document, entries } = fresh.binding
  if (binding?.document !== document || !isDeepStrictEqual(binding.entries, entries)) {
    const detail = `the binding must give ${document} these entries: ${listed(entries)}`
    throw file.refusal('invalid_proposal', ['binding'], detail, REMEDY)
  }
  return false
}

function pathsOf({ files }: DocsiteProposal): string[] {
  return files.map(({ path }) => path).sort()
}
