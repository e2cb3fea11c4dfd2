import type { Registry } from '#schemas/registry'
import { checkIdentity, type ModuleIdentity } from '../../edit/identity.ts'
import { buildStub, targetOf } from '../../edit/stub.ts'
import type { Draft } from '../draft/draft.ts'
import { releaseFormerId } from './registry.ts'
import { addRelation } from './relations.ts'

export interface NewModule {
  id: string
  title: string
  parent: string
  uses: string[]
}

/** Adds a Module that has a stub for its Spec, and no files yet. */
export async function createModule(draft: Draft, wanted: NewModule): Promise<ModuleIdentity> {
  const identity = await checkIdentity(await draft.index(), wanted)
  const { id, entry } = identity
  const parent = draft.module(wanted.parent)
  const providers = [...new Set(wanted.uses)].map((each) => targetOf(draft.module(each)))
  const { files } = buildStub(identity, { providers, children: [] }, {})
  for (const [path, content] of files) draft.edits.create(path, content)
  draft.edits.editJson<Registry>(draft.specs.registry.path, ({ modules }) =>
    modules.push({ id, entry }),
  )
  releaseFormerId(draft, id)
  await draft.reload()
  addRelation(draft, parent.id, 'contains', { target: id })
  await draft.reload()
  return identity
}
