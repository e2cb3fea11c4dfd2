import { type Diagram, parseDiagram, type Shape } from '../../diagram/parse.ts'
import { ShapeNames, type ShapeTarget } from '../../diagram/resolve.ts'
import { UnsupportedD2Error } from '../../diagram/scanner.ts'
import type { SpecDocument, SpecModule } from '../../load/model.ts'
import type { SpecNode } from '../../nodes.ts'
import type { Problem } from '../model/rule.ts'
import type { SpecIndex } from '../model/spec-index.ts'
import { DIAGRAM_FENCE, type Fence } from '../text/facts.ts'
import { excerpt } from '../text/wording.ts'

/** A checked diagram, with what its shapes stand for. */
interface View extends Diagram {
  path: string
  owner: string
  targets: Map<Shape, ShapeTarget>
}

interface Views {
  views: View[]
  wronglyMarked: Problem[]
  unsupported: Problem[]
}

const NO_VIEWS: Views = { views: [], wronglyMarked: [], unsupported: [] }

/** Every diagram of the Module except the illustrative ones. */
export function diagramsOf(specIndex: SpecIndex, module: SpecModule): Views {
  const hasFence = (document: SpecDocument) => specIndex.table.factsOf(document).fences.length > 0
  if (!module.documents.some(hasFence)) return NO_VIEWS
  const parsed = specIndex.cached(createViewLists)
  const views = parsed.get(module) ?? parseDiagrams(specIndex, module)
  parsed.set(module, views)
  return views
}

function createViewLists(): Map<SpecModule, Views> {
  return new Map()
}

function parseDiagrams(specIndex: SpecIndex, { documents }: SpecModule): Views {
  const found: Views = { views: [], wronglyMarked: [], unsupported: [] }
  for (const document of documents) {
    const { path, owner } = document
    for (const block of specIndex.table.factsOf(document).fences) {
      if (!DIAGRAM_FENCE.test(block.info)) continue
      const mark = block.info.toLowerCase().replace(/\s+/g, ' ')
      if (mark === 'd2 illustrative') continue
      const fault = markFault(mark, block, document)
      if (fault) {
        found.wronglyMarked.push({ location: { path, line: block.line }, ...fault })
        continue
      }
      try {
        const diagram = parseDiagram(block.content, block.line + 1)
        const targets = specIndex.cached(shapeNames).resolve(diagram, owner)
        found.views.push({ ...diagram, path, owner, targets })
      } catch (error) {
        if (!(error instanceof UnsupportedD2Error)) throw error
        found.unsupported.push({
          location: { path, line: error.line },
          detail: error.message,
          remedy: `${error.hint}Write only "key: Label", "key { … }" and "a -> b: label", and quote a name with marks in it. For free D2, open the fence with ${block.marks}d2 illustrative`,
        })
      }
    }
  }
  return found
}

/** Call it through `SpecIndex.cached`. */
export function shapeNames(specIndex: SpecIndex): ShapeNames {
  const kinds = ['module', 'realization', 'concept'] as const
  return new ShapeNames(kinds.flatMap((kind): SpecNode[] => specIndex.nodesOfKind(kind)))
}

function markFault(mark: string, { marks, info }: Fence, { metadata }: SpecDocument) {
  if (mark !== 'd2') {
    return {
      detail: `a diagram is marked "d2" or "d2 illustrative", but this one is marked ${excerpt(info)}`,
      remedy: `Write it in D2, and open it with ${marks}d2 to have it checked, or with ${marks}d2 illustrative`,
    }
  }
  if (metadata.value.document.role === 'module') return undefined
  return {
    detail:
      'a checked diagram stands in a document of the role "module", but this one has the role "implementation"',
    remedy: `Move it to the Module's entry, or open it with ${marks}d2 illustrative`,
  }
}
