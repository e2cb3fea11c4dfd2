import type { Stats } from 'node:fs'
import { isDeepStrictEqual } from 'node:util'
import proposalShape, { type InitProposal } from '#schemas/init-proposal'
import { Refusal } from '../../base/errors/refusal.ts'
import { writeAllOrNothing } from '../../base/files/write-together.ts'
import { CONFIG, DEFAULT_REGISTRY } from '../../base/project/file-names.ts'
import { listed } from '../../base/text/text.ts'
import { parseResult } from '../../cli/produced.ts'
import { EditedTree } from '../edit/edited-tree.ts'
import { loadSpecs } from '../load/specs.ts'
import { WorktreeTree } from '../load/worktree-tree.ts'
import { alreadyInitialized, proposeFirstSpec } from './propose.ts'

/** Writes exactly the files of a proposal, or none of them. */
export async function applyProposal(
  root: string,
  bytes: Buffer,
  source: string,
  proposalFile: Stats,
): Promise<InitProposal> {
  const file = parseResult(bytes, source, proposalShape, 'invalid_proposal')
  const proposal = file.value
  const { name } = proposal
  const discover = proposal.modules !== undefined
  const remedy = `Make a new proposal with: concorde init --propose ${discover ? '--discover' : '--name NAME'}`
  const request = { name, discover, written: proposal.files.map(({ path }) => path) }
  const fits = ({ source_digest }: InitProposal) => source_digest === proposal.source_digest
  let fresh = await proposeFirstSpec(root, { ...request, proposalFile })
  // A proposal that was saved through a pipe, as by tee, may count its own file among the project's.
  if (!fits(fresh)) fresh = await proposeFirstSpec(root, request)
  if (!fits(fresh)) {
    const detail = "the project's files or its Protocol changed after this proposal was made"
    throw file.refusal('stale_proposal', ['source_digest'], detail, remedy)
  }
  if (!isDeepStrictEqual(pathsOf(proposal), pathsOf(fresh))) {
    const detail = `a proposal holds exactly these files: ${listed(pathsOf(fresh))}`
    throw file.refusal('invalid_proposal', ['files'], detail, remedy)
  }

  await writeProposal(root, proposal, source, remedy)
  return proposal
}

/** Discovers the Modules and writes their Specs, without a proposal in between. */
export async function applyDiscovered(root: string, request: { name?: string; python?: string }) {
  const proposal = await proposeFirstSpec(root, { ...request, discover: true })
  const remedy = 'See what would be written with: concorde init --propose --discover'
  await writeProposal(root, proposal, DEFAULT_REGISTRY, remedy)
  return proposal
}

async function writeProposal(root: string, proposal: InitProposal, source: string, remedy: string) {
  // The configuration marks a project as initialized. It is written last, so that an interrupted apply
  // can be repeated.
  const isConfig = ({ path }: { path: string }) => Number(path === CONFIG)
  const ordered = proposal.files.toSorted((left, right) => isConfig(left) - isConfig(right))
  const contents = new Map(ordered.map(({ path, content }) => [path, content]))
  const tree = new WorktreeTree(root)
  for (const [path, content] of contents) {
    const kind = tree.kind(path)
    const isOurs = kind === 'file' && tree.content(path).toString() === content
    if (kind !== 'missing' && !isOurs) throw alreadyInitialized(path)
  }
  await refuseUnloadableSpecs(new EditedTree(root, contents), source, remedy)
  writeAllOrNothing(root, contents)
}

function pathsOf({ files }: InitProposal): string[] {
  return files.map(({ path }) => path).sort()
}

async function refuseUnloadableSpecs(
  tree: EditedTree,
  source: string,
  remedy: string,
): Promise<void> {
  try {
    const { faults } = await loadSpecs(tree)
    faults.refuse()
  } catch (cause) {
    if (!(cause instanceof Refusal)) throw cause
    throw new Refusal({
      code: 'invalid_proposal',
      detail: 'the proposed files are not valid Specs',
      remedy,
      location: { path: source },
      causes: [cause],
    })
  }
}
