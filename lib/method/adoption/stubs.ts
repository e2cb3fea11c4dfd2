import type { Specs } from '../../spec/load/model.ts'

/** What the entry of every stub says, until someone writes its purpose. */
const STUB_PURPOSE = 'The purpose of this Module is not written down yet'

export interface StubModule {
  id: string
  uses: string[]
}

/** Finds the Modules below `parent` that are still stubs. Children come before their parents. */
export function findStubsBelow(specs: Specs, parent: string): StubModule[] {
  const children = [...specs.modules.values()].filter((module) => module.parent === parent)
  return children.flatMap(({ id, block, entry, documents }) => {
    const isStub = documents.length === 1 && specs.tree.text(entry.path)?.includes(STUB_PURPOSE)
    const itself = isStub ? [{ id, uses: block.uses.map(({ target }) => target) }] : []
    return [...findStubsBelow(specs, id), ...itself]
  })
}
