import type { Specs } from '../../spec/load/model.ts'

/** What the entry of every stub says, until someone writes its purpose. */
const UNWRITTEN = 'The purpose of this Module is not written down yet'

export interface Undescribed {
  id: string
  uses: string[]
}

/** The Modules below `parent` that are still stubs, as discovery leaves them. Children come first. */
export function stubsBelow(specs: Specs, parent: string): Undescribed[] {
  const children = [...specs.modules.values()].filter((module) => module.parent === parent)
  return children.flatMap(({ id, block, entry, documents }) => {
    const isStub = documents.length === 1 && specs.tree.text(entry.path)?.includes(UNWRITTEN)
    const itself = isStub ? [{ id, uses: block.uses.map(({ target }) => target) }] : []
    return [...stubsBelow(specs, id), ...itself]
  })
}
