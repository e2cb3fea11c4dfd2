/** Reads the project paths that a Module's metadata names. One that is unusable becomes a fault. */

import { isDirectoryEntry, PATH_REMEDY, pathProblem, withoutSlash } from '../../base/files/paths.ts'
import type { Field } from '../../base/json/json.ts'
import { isReserved } from '../../base/ownership/entries.ts'
import { folderOf, ROOT_TREE } from '../../base/ownership/ownership.ts'
import { patternProblem } from '../../base/ownership/patterns.ts'
import {
  BINDING_KEYS,
  type SpecBinding,
  type SpecDocument,
  type SpecModule,
  type Specs,
} from './model.ts'
import { NOT_A_FILE, type Tree } from './tree.ts'

type PathProblem = { detail: string; remedy: string } | undefined

const KINDS = ['entry', 'pattern', 'tree'] as const
const FAULT_FINDERS = { entry: pathFault, pattern: patternFault, tree: treeFault }

export function collectBindings(specs: Specs, module: SpecModule): void {
  for (const document of module.documents) {
    for (const [index, realization] of (document.metadata.value.defines ?? []).entries()) {
      if (realization.type !== 'realization') {
        if (realization.patterns || realization.trees) addWrongTypeFault(specs, document, index)
        continue
      }
      for (const kind of KINDS) {
        for (const [position, path] of (realization[BINDING_KEYS[kind]] ?? []).entries()) {
          const field: SpecBinding['field'] = ['defines', index, BINDING_KEYS[kind], position]
          const fault = FAULT_FINDERS[kind](specs.tree, path)
          if (fault) addFault(specs, 'binds.exists', document, field, fault)
          if (fault || isReserved(path)) continue
          const { open } = realization
          module.bind({ kind, path, module: module.id, open, document, field })
        }
      }
    }
  }
}

export function collectExternals(specs: Specs, module: SpecModule): void {
  for (const [index, { kind, target }] of module.block.includes.entries()) {
    if (kind !== 'external') continue
    const fault = pathFault(specs.tree, target)
    const field = ['module', 'includes', index, 'target']
    if (fault) addFault(specs, 'external.exists', module.entry, field, fault)
    // No Module can bind generated files, but one may read them.
    else if (!isReserved(target) || target.startsWith('generated/')) module.externals.push(target)
  }
}

/**
 * Otherwise its files would silently go to another Module's tree. Validation reports the wrong type
 * separately.
 */
function addWrongTypeFault(
  { faults }: Specs,
  { owner, metadata }: SpecDocument,
  index: number,
): void {
  faults.addConsequence({
    rule: 'node.type',
    module: owner,
    location: metadata.locate(['defines', index, 'type']),
    detail: 'this record has patterns or trees, but its type is not "realization"',
    remedy: 'Write "type": "realization".',
  })
}

function addFault(
  specs: Specs,
  rule: string,
  document: SpecDocument,
  field: Field,
  fault: NonNullable<PathProblem>,
) {
  const location = document.metadata.locate(field)
  specs.faults.add({ rule, module: document.owner, location, ...fault })
}

function pathFault(tree: Tree, path: string): PathProblem {
  const problem = pathProblem(path) ?? (tree.kind(path) === 'link' ? NOT_A_FILE.link : undefined)
  if (problem === undefined) return undefined
  const remedy = problem === NOT_A_FILE.link ? 'Name the real file or folder.' : PATH_REMEDY
  return { detail: `the path "${path}" ${problem}`, remedy }
}

function patternFault(tree: Tree, path: string): PathProblem {
  const problem = patternProblem(path)
  if (problem) {
    const remedy =
      'Write it from the project root, like "tests/test_cart*.py". A whole folder belongs in "trees".'
    return { detail: `the pattern "${path}" ${problem}`, remedy }
  }
  const folder = folderOf({ kind: 'pattern', path })
  return folder === '' ? undefined : pathFault(tree, folder)
}

/** A tree may name a folder that does not exist yet. */
function treeFault(tree: Tree, path: string): PathProblem {
  if (path === ROOT_TREE) return undefined
  const fault = (problem: string, remedy: string) => ({
    detail: `the tree "${path}" ${problem}`,
    remedy,
  })
  if (['', '.', '/'].includes(path)) {
    return fault('names no folder', `For the whole project, write "${ROOT_TREE}".`)
  }
  if (/[*?]/.test(path))
    return fault('has a wildcard', 'Name one folder, or move this to "patterns".')
  const unusable = pathFault(tree, path)
  if (unusable) return unusable
  if (tree.kind(path) === 'file') {
    return fault('is a file', `Move "${withoutSlash(path)}" to "entries".`)
  }
  return isDirectoryEntry(path) ? undefined : fault('does not end in "/"', `Write "${path}/".`)
}
