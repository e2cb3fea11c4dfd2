/** The rules on `exposes` and `forbids`. A mistake in one would silently allow an import. */
import { isDirectoryEntry, PATH_REMEDY, pathProblem } from '../../../base/files/paths.ts'
import { hasWildcard, patternProblem } from '../../../base/ownership/patterns.ts'
import { listEmptyExposures } from '../../drift/rules/interfaces.ts'
import { isWithinModule } from '../../drift/rules/nesting.ts'
import { ownershipOf } from '../../grant/bindings.ts'
import type { SpecModule } from '../../load/model.ts'
import { error, type Problem, type Rule, warning } from '../model/rule.ts'
import type { SpecIndex } from '../model/spec-index.ts'

export const IMPORT_RULES: Rule[] = [
  error('CONCORDE-IMPORT-001', 'A path in `exposes` is malformed.', findMalformedExposures),
  warning(
    'CONCORDE-IMPORT-002',
    'A path in `exposes` matches no file, or is a file of a Module outside this one.',
    findUselessExposures,
  ),
  error(
    'CONCORDE-IMPORT-003',
    'A ban names an unknown Module, the Module itself, or something that is no name of a package.',
    findUnusableBans,
  ),
]

function* findMalformedExposures({ specs }: SpecIndex): Iterable<Problem> {
  for (const module of specs.modules.values()) {
    for (const [index, item] of (module.block.exposes ?? []).entries()) {
      const problem = isDirectoryEntry(item) ? pathProblem(item) : patternProblem(item)
      if (problem)
        yield at(module, ['exposes', index], `the path "${item}" ${problem}`, PATH_REMEDY)
    }
  }
}

async function findUselessExposures({ specs }: SpecIndex): Promise<Problem[]> {
  const problems = (await listEmptyExposures(specs)).map(({ module, item, index }) =>
    specs.tree.kind(item) === 'folder' && !isDirectoryEntry(item)
      ? at(module, ['exposes', index], `"${item}" is a folder`, `Write "${item}/".`)
      : at(
          module,
          ['exposes', index],
          `${module.id} exposes "${item}", which matches no file`,
          'If it was deleted or renamed, run: concorde fix. Otherwise correct the path.',
        ),
  )
  for (const module of specs.modules.values()) {
    for (const [index, item] of (module.block.exposes ?? []).entries()) {
      if (pathProblem(item) || hasWildcard(item) || specs.tree.kind(item) !== 'file') continue
      const owners = ownershipOf(specs)
        .of(item)
        .flatMap((it) => specs.modules.get(it.module) ?? [])
      if (!owners[0] || owners.some((owner) => isWithinModule(specs, owner, module.id))) continue
      const detail = `${module.id} exposes ${item}, which belongs to ${owners[0].id}`
      problems.push(at(module, ['exposes', index], detail, 'Take it out of "exposes".'))
    }
  }
  return problems
}

function* findUnusableBans({ specs, registered, suggest }: SpecIndex): Iterable<Problem> {
  for (const module of specs.modules.values()) {
    for (const [index, { kind, target, except = [] }] of (module.block.forbids ?? []).entries()) {
      const problem = kind === 'package' && packageNameProblem(target)
      if (problem) yield at(module, ['forbids', index, 'target'], problem, PACKAGE_REMEDY)
      if (kind === 'module' && target === module.id) {
        yield at(
          module,
          ['forbids', index, 'target'],
          `${target} forbids itself`,
          'Delete this ban.',
        )
      }
      const named = except.map((id, place) => ({ id, field: ['except', place] }))
      for (const { id, field } of kind === 'module'
        ? [{ id: target, field: ['target'] }, ...named]
        : named) {
        if (registered.has(id)) continue
        const detail = `a ban of ${module.id} names ${id}, which is not a known Module`
        const remedy = `${suggest(id, () => registered)}Correct the id, or delete it.`
        yield at(module, ['forbids', index, ...field], detail, remedy)
      }
    }
  }
}

export const PACKAGE_REMEDY =
  'Write the name as an import does, without a version, such as lodash, node:fs or "@aws-sdk/*".'

export function packageNameProblem(name: string): string | undefined {
  const isName = /^[@\p{L}\d_#$~][^\s\p{Cc}*?@=<>,"'\\]*(?:\*|(?<![/.]))$/u.test(name)
  return isName ? undefined : `"${name}" is not the name of a package`
}

function at(
  module: SpecModule,
  field: (string | number)[],
  detail: string,
  remedy: string,
): Problem {
  const location = module.entry.metadata.locate(['module', ...field])
  return { location, detail, remedy, subject: module.id }
}
