import { nameOf } from '../../../base/files/paths.ts'
import type { SpecModule } from '../../load/model.ts'
import type { SpecNode } from '../../nodes.ts'
import { refreshRegistry } from '../../registry.ts'
import { error, type Problem, type Rule } from '../model/rule.ts'
import type { SpecIndex } from '../model/spec-index.ts'

export const DOCUMENT_RULES: Rule[] = [
  error(
    'CHK.document.pair',
    'A reading or its metadata is missing, empty or unreadable, or names an owner other than the Module that lists it.',
  ),
  error(
    'CHK.document.path',
    'The path of a document is malformed, does not end in `.md`, or passes through a symbolic link.',
  ),
  error(
    'CHK.document.role',
    "A document's role is missing, or is neither `module` nor `implementation`.",
  ),
  error(
    'CHK.document.schema',
    'Metadata is not strict JSON, or has a wrong version, a wrong field or an unknown key.',
  ),
  error(
    'CHK.document.entry',
    'A Module does not have exactly one entry, its `module` block is outside the entry, or `owns` omits the entry.',
    findSecondEntries,
  ),
  error(
    'CHK.registry.mirror',
    'A registry record differs from its `module` block.',
    findStaleRecords,
  ),
  error('CHK.owns.unique', 'A document is owned twice.'),
  error('CHK.defines.once', 'Two documents define the same node.', {
    checkModule: findSecondDefinitions,
  }),
  error('CHK.defines.role', 'A `module` document defines a requirement, scenario or contract.', {
    checkModule: findMisplacedPromises,
  }),
]

/** Whether two nodes with one id are one node that two documents define, and not a clash of ids. */
export function isRedefinition(node: SpecNode, first: SpecNode): boolean {
  const isDefined = node.kind === 'realization' || 'promise' in node
  return isDefined && node.kind === first.kind && node.document !== first.document
}

function* findSecondEntries({ specs }: SpecIndex): Iterable<Problem> {
  for (const { id, entry, documents } of specs.modules.values()) {
    for (const { path, metadata } of documents.filter((document) => document !== entry)) {
      if (metadata.value.module) {
        yield {
          location: metadata.locate(['module']),
          detail: `only the entry of ${id} may have a "module" block, but ${path} has one too`,
          remedy: `Delete this block, and declare what it holds in ${entry.metadata.path}.`,
          subject: id,
        }
      } else if (metadata.value.document.role === 'module' && nameOf(path) === 'module.md') {
        yield {
          location: metadata.locate(['document', 'role']),
          detail: `${id} must have one entry, but has both ${entry.path} and ${path}`,
          remedy: 'Give this document another name than module.md, in "owns" too.',
          subject: id,
        }
      }
    }
  }
}

function findStaleRecords({ specs }: SpecIndex): Problem[] {
  return refreshRegistry(specs).stale.map(({ id, index, fields }) => ({
    location: specs.registry.locate(['modules', index]),
    detail: `the record of ${id} differs from its module block in: ${fields.join(', ')}`,
    remedy: 'Run: concorde registry --write',
    subject: id,
  }))
}

function* findSecondDefinitions(specIndex: SpecIndex, module: SpecModule): Iterable<Problem> {
  for (const node of specIndex.nodesOf(module)) {
    const first = specIndex.node(node.id)
    if (!first || !isRedefinition(node, first)) continue
    yield {
      location: node.locate(),
      detail: `${node.id} must be defined once, but ${first.document?.path} defines it too`,
      remedy: `Keep one definition and link to it, or give this ${node.kind} an id of its own.`,
      subject: node.id,
    }
  }
}

function* findMisplacedPromises(specIndex: SpecIndex, module: SpecModule): Iterable<Problem> {
  for (const node of specIndex.nodesOf(module)) {
    if (!('promise' in node) || node.document?.metadata.value.document.role !== 'module') continue
    yield {
      location: node.locate(),
      detail: `the ${node.kind} ${node.id} belongs in an "implementation" document, but this one has the role "module"`,
      remedy: `Move it to a document of ${node.owner} whose metadata says "role": "implementation".`,
      subject: node.id,
    }
  }
}
