/**
 * Finds the write access that a Spec edit adds. `grant-diff` lists every new declaration. This leaves out
 * those that only follow the files, as the edits of `fix` and `module add` do.
 */
import type { GateFinding } from '#schemas/gate'
import { groupBy } from '../../base/collections.ts'
import { isDirectoryEntry, isWithin } from '../../base/files/paths.ts'
import { folderOf, modulesNeededFor, ROOT_TREE } from '../../base/ownership/ownership.ts'
import { hasWildcard } from '../../base/ownership/patterns.ts'
import { looksSecret } from '../../base/secrets/secret-paths.ts'
import { listed } from '../../base/text/text.ts'
import { allBindings, ownershipOf } from '../../spec/grant/bindings.ts'
import { ancestorsOf, type SpecBinding, type Specs } from '../../spec/load/model.ts'
import { documentAt } from '../../spec/queries/document-at.ts'
import { findFormerIds, findSuccessorsSince } from '../../spec/queries/successors.ts'
import { type Head, listUnloadedModules, type PullRequest } from './pull-request.ts'
import { gateFinding } from './rules.ts'

const EVERY_MODULE = 'every Module'

interface Comparison {
  before: Specs
  /** The base's Specs without the fixes for files. */
  written: Specs
  after: Specs
  originOf(path: string): string
  /** The id that a Module had on the base. */
  formerIdOf(module: string): string
}

interface Gain {
  /** A Module's id, or `EVERY_MODULE`. */
  writer: string
  path: string
  /** Where it is declared. */
  locate(): { path?: string; line?: number }
}

export async function findWiderGrants(change: PullRequest, head: Head): Promise<GateFinding[]> {
  const base = head.isEdited ? await change.readBase() : undefined
  if (!base) return []
  const formerIds = findFormerIds(base.specs, head.specs)
  const successors = findSuccessorsSince(base.specs, head.specs)
  const sides = {
    formerIdOf: (module: string) => formerIds.get(module) ?? module,
    before: base.specs,
    written: base.written,
    after: head.specs,
    originOf: await change.readOrigins(),
  }
  const { files } = await head.specs.tree.listing()
  const unknown = listUnloadedModules(base.specs)
  const shifted = files.filter((path) => !keepsOwners(sides, path))
  const gains = [
    ...shifted.flatMap((path) => findGainsOfFile(sides, path, unknown)),
    ...findFutureGains(sides, files)
      .filter(({ module }) => !unknown.includes(module))
      .map(toGain),
  ]
  return [
    ...[...groupBy(gains, ({ writer }) => writer)].map(([writer, own]) => {
      const { path = '', line } = own[0]?.locate() ?? {}
      const taken = [...successors].flatMap(([id, heir]) =>
        heir === writer && formerIds.get(heir) !== id ? id : [],
      )
      const cause = taken.length > 0 ? `. It takes the place of ${listed(taken)}` : ''
      return gateFinding('gate.wider-grant', {
        ...{ path, line },
        message: `${writer} may now write ${listed([...new Set(own.map(({ path }) => path))], 5)}${cause}`,
        fix: 'Take back the edit to the Specs.',
        approval: `write:${writer === EVERY_MODULE ? 'open' : writer}`,
      })
    }),
    ...findLostOwners(sides, shifted),
  ]
}

/** Whether the file has a Module, and only Modules that had it before. That is so for nearly all. */
function keepsOwners({ before, after, formerIdOf }: Comparison, path: string): boolean {
  const document = documentAt(after, path)
  if (document) return documentAt(before, path)?.owner === formerIdOf(document.owner)
  const [was, now] = [ownershipOf(before).of(path), ownershipOf(after).of(path)]
  const isOld = ({ module, open }: SpecBinding) =>
    !open && was.some((binding) => binding.module === formerIdOf(module))
  return now.length > 0 && now.every(isOld)
}

/** `unknown` are the Modules whose former files are not known. */
function findGainsOfFile(sides: Comparison, path: string, unknown: string[]): Gain[] {
  const { before, after, originOf } = sides
  const formerPaths = [...new Set([path, originOf(path)])]
  const owning = formerPaths.map((each) => ownershipOf(before).of(each))
  if (owning.some((bindings, index) => isOpen(formerPaths[index] ?? '', bindings))) return []
  const formerOwners = [
    ...formerPaths.flatMap((each) => documentAt(before, each)?.owner ?? []),
    ...owning.flat().map(({ module }) => module),
  ]
  const isNew = before.tree.kind(originOf(path)) === 'missing'
  // The owner that `fix` would give such a file is only a guess.
  const hadNoOwner = () =>
    formerPaths.every(
      (each) => !documentAt(before, each) && ownershipOf(sides.written).of(each).length === 0,
    )
  const wasReadOnly = () =>
    looksSecret(path) ||
    [...before.modules.values()].some(({ externals }) => externals.some((it) => isWithin(path, it)))
  const isGain = (module: string) =>
    !formerOwners.includes(sides.formerIdOf(module)) &&
    (hadNoOwner() ? wasReadOnly() : !mayTake(sides, module, formerOwners, isNew))

  const document = documentAt(after, path)
  if (document) {
    const { owner: writer, metadata } = document
    const isTaken = !isNew && isGain(writer) && !unknown.includes(writer)
    return isTaken ? [{ writer, path, locate: () => metadata.locate(['document', 'owner']) }] : []
  }
  const now = ownershipOf(after).of(path)
  return now
    .filter(({ module }) => !unknown.includes(module))
    .flatMap((binding) => {
      const gain = { ...toGain(binding), path }
      if (binding.open && isOpen(path, now)) return gain
      return isGain(binding.module) ? { ...gain, writer: binding.module } : []
    })
}

/**
 * From the Modules around it, a Module may take a new file, and a new Module any file. Otherwise no
 * Module could grow or be divided.
 */
function mayTake(sides: Comparison, module: string, owners: string[], isNew: boolean) {
  const { before, after, formerIdOf } = sides
  const isNewModule = !before.modules.has(formerIdOf(module))
  const around = isNewModule
    ? ancestorsOf(after, module).map(formerIdOf)
    : isNew
      ? ancestorsOf(before, formerIdOf(module))
      : []
  return owners.every((owner) => around.includes(owner))
}

/** The new bindings that reach beyond the files which are there now. */
function findFutureGains(sides: Comparison, files: string[]): SpecBinding[] {
  const { before, after } = sides
  const keyOf = ({ module, kind, path, open }: SpecBinding) =>
    [sides.formerIdOf(module), kind, path, !open].join('\0')
  const former = allBindings(before)
  const known = new Set(former.map(keyOf))
  const added = allBindings(after).filter((binding) => !known.has(keyOf(binding)))
  if (added.length === 0) return []
  const folders = [...new Set(added.map(folderOf))]
  const reached = files.filter((path) => folders.some((folder) => path.startsWith(folder)))
  const inUse = new Set(reached.flatMap((path) => ownershipOf(after).of(path)))
  return added.filter((binding) => {
    const { module, path, open } = binding
    const isWildcard = binding.kind === 'pattern' && hasWildcard(path)
    if (inUse.has(binding) && !isWildcard && !isDirectoryEntry(path)) return false
    const owning = ownershipOf(before).of(path === ROOT_TREE ? '' : path)
    if (isOpen(path, owning)) return false
    // A folder with files was judged by them, and may be one that has moved.
    if (open) return isWildcard || !inUse.has(binding)
    // A pattern comes before every tree, and an entry before every pattern, however deep that is.
    const overridden = former.filter(
      (each) =>
        binding.kind !== 'tree' &&
        each.kind === 'tree' &&
        (isDirectoryEntry(path) || /\*[^/]*\//.test(path)) &&
        folderOf(each).startsWith(folderOf(binding)),
    )
    const owners = [...(inUse.has(binding) && !isWildcard ? [] : owning), ...overridden]
      .map((each) => each.module)
      .filter((owner) => owner !== sides.formerIdOf(module))
    return !mayTake(sides, module, owners, inUse.has(binding))
  })
}

/** The imports and the tests of a file without a Module are not read. */
function findLostOwners({ before, after }: Comparison, files: string[]): GateFinding[] {
  const lost = files.flatMap((path) => {
    const [was] = ownershipOf(before).of(path)
    const isPlaced =
      ownershipOf(after).of(path).length > 0 ||
      documentAt(after, path) ||
      path === after.glossary?.path
    // New external material can go nowhere but into the root's tree.
    const isNewAtRoot = was?.path === ROOT_TREE && before.tree.kind(path) === 'missing'
    return was && !isPlaced && !isNewAtRoot ? { module: was.module, path } : []
  })
  return [...groupBy(lost, ({ module }) => module)].map(([module, own]) => {
    const paths = own.map(({ path }) => path)
    return gateFinding('gate.owner-removed', {
      path: paths[0] ?? '',
      message: `${module} owned ${listed(paths, 5)}, and now no Module does`,
      fix: 'Take back the edit to the Specs.',
      approval: `disown:${module}`,
    })
  })
}

function isOpen(path: string, owning: SpecBinding[]): boolean {
  return owning.some(({ open }) => open) && modulesNeededFor(path, owning).length === 0
}

function toGain({ module, open, path, document, field }: SpecBinding): Gain {
  return {
    writer: open ? EVERY_MODULE : module,
    path,
    locate: () => document.metadata.locate(field),
  }
}
