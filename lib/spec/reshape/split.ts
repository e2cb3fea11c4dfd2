import { groupBy } from '../../base/collections.ts'
import { Refusal, usageError } from '../../base/errors/refusal.ts'
import { foldersAbove, nameOf, sortedByBytes, withoutSlash } from '../../base/files/paths.ts'
import { languageOf } from '../drift/codebase/languages.ts'
import { shortName, specsFolderOf } from '../edit/identity.ts'
import { listOwnedFiles, ownershipOf } from '../grant/bindings.ts'
import { filesOf, type SpecModule } from '../load/model.ts'
import { normalizedTitle } from '../nodes.ts'
import { makeSlug } from '../promises/ids.ts'
import { roleOfFile, stemOf } from '../tests/file-roles.ts'
import type { Draft } from './draft/draft.ts'
import { createModule } from './steps/create-module.ts'
import { movePaths } from './steps/move-paths.ts'
import { movePromises } from './steps/move-promises.ts'
import type { Move } from './steps/plan-moves.ts'

export interface SplitRequest {
  id: string
  /** Each becomes a Module that is named after it. */
  paths: string[]
  /** The id of a new Module, and one of its paths. */
  into: [string, string][]
  /** The id of a promise, and of the new Module that takes it. */
  promises: [string, string][]
  parent: string | undefined
}

/** Makes several new Modules of one Module's files. What is not named stays. */
export async function splitModule(draft: Draft, request: SplitRequest): Promise<void> {
  const module = draft.module(request.id)
  const parent = draft.module(request.parent ?? module.id).id
  const isAutomatic = request.paths.length + request.into.length === 0
  const unnamed = isAutomatic ? await listSubfolders(draft, module) : [...new Set(request.paths)]
  const files = await listOwnedFiles(draft.specs, module.bindings)
  for (const path of [...unnamed, ...request.into.map(([, path]) => path)]) {
    requireOwnPath(draft, module, files, path)
  }

  const moves: Move[] = []
  const documents: string[] = []
  const create = async (id: string, name: string, paths: string[]) => {
    const title = await chooseTitle(draft, module, name)
    const { entry } = await createModule(draft, { id, title, parent, uses: [] })
    moves.push({ module: id, paths, from: module.id })
    documents.push(...filesOf({ path: entry }))
  }
  for (const [id, pairs] of groupBy(request.into, ([id]) => id)) {
    await create(
      id,
      shortName(id),
      pairs.map(([, path]) => path),
    )
  }
  for (const path of unnamed) {
    const name = draft.tree.kind(path) === 'file' ? stemOf(path) || nameOf(path) : nameOf(path)
    await create(await chooseId(draft, module, makeSlug(name)), name, [path])
  }
  await movePaths(draft, moves, { documents })

  const created = moves.map((move) => move.module)
  const stranger = request.promises.find(([, taker]) => !created.includes(taker))
  if (stranger) {
    throw usageError(
      `--promise gives ${stranger[0]} to ${stranger[1]}, which is not one of the new Modules`,
      `Name one of these: ${created.join(', ')}`,
    )
  }
  await movePromises(draft, module.id, new Map(request.promises))
}

/** The subfolders of the deepest folder that holds all the Module's source. */
async function listSubfolders({ specs }: Draft, module: SpecModule): Promise<string[]> {
  const closed = module.bindings.filter(({ open }) => !open)
  const sources = (await listOwnedFiles(specs, closed)).filter(
    (path) => languageOf(path) && roleOfFile(path) === 'other' && !/(?:^|\/)\./.test(path),
  )
  const isCommon = (folder: string) => sources.every((path) => path.startsWith(folder))
  const top = foldersAbove(sources[0] ?? '').find(isCommon) ?? ''
  const folders = sources.flatMap(
    (path) => foldersAbove(path).findLast((it) => it.length > top.length) ?? [],
  )
  if (folders.length > 0) return sortedByBytes(new Set(folders))
  throw new Refusal({
    code: 'unsound_division',
    detail: `${module.id} has no subfolders with source files, so its parts must be named`,
    remedy: `Name each new Module and its files: concorde module split ${module.id} --into ID PATH`,
  })
}

/** A path that does not exist is refused later, with its cause. */
function requireOwnPath(
  { specs }: Draft,
  { id, bindings }: SpecModule,
  files: string[],
  path: string,
) {
  const folder = `${withoutSlash(path)}/`
  const owning = ownershipOf(specs).of(specs.tree.kind(path) === 'folder' ? folder : path)
  const isOwn =
    bindings.some((binding) => binding.path === path) ||
    files.some((file) => file.startsWith(folder)) ||
    owning.every(({ module, open }) => module === id || open)
  if (isOwn) return
  throw new Refusal({
    code: 'path_owned',
    detail: `${path} belongs to ${owning[0]?.module}, and not to ${id}`,
    remedy: 'Leave it out. After the split, you can move it with: concorde module bind ID PATH',
  })
}

async function chooseId(draft: Draft, { id }: SpecModule, slug: string): Promise<string> {
  const index = await draft.index()
  const isFree = (name: string) =>
    !index.node(`module.${name}`) &&
    !index.node(`document.${name}.module`) &&
    draft.isFree(`${specsFolderOf(draft.specs)}${name}/module.md`)
  return `module.${chooseFree(slug, `${shortName(id)}-${slug}`, '-', isFree)}`
}

/** A concept's title is avoided too, since the two would have to be contrasted. */
async function chooseTitle(draft: Draft, { block }: SpecModule, name: string): Promise<string> {
  const index = await draft.index()
  const nodes = [...index.nodesOfKind('module'), ...index.nodesOfKind('concept')]
  const taken = new Set(nodes.map(({ title }) => normalizedTitle(title)))
  const isFree = (title: string) =>
    normalizedTitle(title) !== '' && !taken.has(normalizedTitle(title))
  return chooseFree(name, `${block.title} ${name}`, ' ', isFree)
}

function chooseFree(
  short: string,
  long: string,
  separator: string,
  isFree: (name: string) => boolean,
) {
  let name = isFree(short) ? short : long
  for (let number = 2; !isFree(name); number++) name = `${long}${separator}${number}`
  return name
}
