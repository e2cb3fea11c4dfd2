import type { ModuleAdded } from '#schemas/module-added'
import { requireSingleRoot } from '../edit/identity.ts'
import { listedPaths } from '../edit/realizations.ts'
import { BINDING_KEYS, filesOf } from '../load/model.ts'
import type { Draft } from './draft/draft.ts'
import { createModule, type NewModule } from './steps/create-module.ts'
import { movePaths } from './steps/move-paths.ts'

interface Request extends Omit<NewModule, 'parent'> {
  parent: string | undefined
  paths: string[]
}

export async function addModule(draft: Draft, request: Request) {
  const parent = request.parent ?? requireSingleRoot(draft.specs).id
  const { id, title, entry } = await createModule(draft, { ...request, parent })
  const options = { documents: filesOf({ path: entry }), leavesProse: true }
  await movePaths(draft, [{ module: id, paths: request.paths, from: parent }], options)

  const { bindings } = draft.module(id)
  const lists = Object.entries(BINDING_KEYS).map(([kind, key]) => [
    key,
    bindings.flatMap((it) => (it.kind === kind && !it.open ? it.path : [])),
  ])
  const open = bindings.flatMap((it) => (it.open ? it.path : []))
  return {
    ...{ id, title, entry, parent },
    ...listedPaths(Object.fromEntries(lists)),
    ...(open.length > 0 && { open }),
    split: draft.split,
    removed: draft.emptied,
  } satisfies Omit<ModuleAdded, 'changes'>
}
