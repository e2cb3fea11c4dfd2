import { Refusal } from '../../../base/errors/refusal.ts'
import { foldersAbove, withoutSlash } from '../../../base/files/paths.ts'
import { covers, isReserved } from '../../../base/ownership/entries.ts'
import { installedFiles } from '../../load/configuration.ts'
import { filesOf } from '../../load/model.ts'
import { error, type Problem, type Rule, warning } from '../model/rule.ts'
import type { SpecIndex } from '../model/spec-index.ts'
import { findRepeats } from './declared.ts'
import { boundEntries, firstWithin, kindFault, patternsAndTrees } from './entries.ts'
import { findMissingExternals, findOverlappingExternals } from './externals.ts'
import { findSkippedFiles, findUnboundFiles } from './unbound.ts'

export const BINDING_RULES: Rule[] = [
  error(
    'CHK.binds.exists',
    'An entry, pattern or tree is malformed, or an entry is missing or is a file written as a directory or the reverse.',
    findMissingEntries,
  ),
  error(
    'CHK.binds.disjoint',
    'A Module lists the same entry, pattern or tree twice.',
    findRepeatedEntries,
  ),
  error(
    'CHK.binds.no-spec',
    'A document, the glossary, `generated/` or `.concorde/` is bound, or a bound directory contains a document.',
    findBoundSpecs,
  ),
  error(
    'CHK.binds.installed',
    'A directory entry covers an installed file.',
    findCoveredInstalledFiles,
  ),
  error('CHK.binds.unbound', 'A tracked file that is not exempt has no Module.', findUnboundFiles),
  warning(
    'CHK.binds.skipped',
    'A tracked file has no Module, because the directory entry above it skips `build/` and `dist/`.',
    findSkippedFiles,
  ),
  error(
    'CHK.external.exists',
    'External material is missing, or Git does not track it.',
    findMissingExternals,
  ),
  error(
    'CHK.external.no-overlap',
    'External material overlaps a document or a realization entry.',
    findOverlappingExternals,
  ),
]

function* findMissingEntries(specIndex: SpecIndex): Iterable<Problem> {
  for (const { path, subject, locate } of specIndex.cached(boundEntries)) {
    const fault = isReserved(path) ? undefined : kindFault(specIndex.specs.tree, path)
    if (fault) yield { ...fault, location: locate(), subject }
  }
}

function* findRepeatedEntries(specIndex: SpecIndex): Iterable<Problem> {
  const all = [...specIndex.cached(boundEntries), ...specIndex.cached(patternsAndTrees)]
  for (const [again, first] of findRepeats(all, ({ owner, key, path }) => [owner, key, path])) {
    yield {
      location: again.locate(),
      detail: `${again.owner} must list "${again.path}" once, but ${first.subject} lists it already`,
      remedy: 'Delete one of the two.',
      subject: again.subject,
    }
  }
}

function* findBoundSpecs(specIndex: SpecIndex): Iterable<Problem> {
  const { documents, glossary } = specIndex.specs
  const specFiles = [...documents.values()].flatMap(filesOf).concat(glossary?.path ?? [])
  const held = firstWithin(specFiles)
  const reserved = specIndex.cached(patternsAndTrees).filter(({ path }) => isReserved(path))
  for (const { path, subject, locate } of [...specIndex.cached(boundEntries), ...reserved]) {
    const problem = (detail: string, remedy = 'Delete this entry.') => {
      return { location: locate(), detail, remedy, subject }
    }
    const file = held.get(path)
    if (isReserved(path)) {
      yield problem(`no Module can bind anything in ${path.split('/')[0]}/, but this is "${path}"`)
    } else if (file === path) {
      yield problem(`a realization binds code, but ${path} is part of the Specs`)
    } else if (file !== undefined) {
      yield problem(
        `a realization binds code, but "${path}" holds ${file}, which is part of the Specs`,
        `List the other files and folders of ${path} one by one, or move the Specs out of it.`,
      )
    }
  }
}

function* findCoveredInstalledFiles(specIndex: SpecIndex): Iterable<Problem> {
  let installed: string[]
  try {
    installed = installedFiles(specIndex.specs.tree).owned
  } catch (refusal) {
    if (!(refusal instanceof Refusal)) throw refusal
    yield { location: {}, ...refusal.fields }
    return
  }
  const covered = new Map(
    installed.flatMap((file) =>
      foldersAbove(file)
        .filter((folder) => covers(folder, file))
        .map((folder) => [folder, file] as const),
    ),
  )
  for (const { path, subject, locate } of specIndex.cached(boundEntries)) {
    const file = covered.get(path)
    if (file === undefined || isReserved(path)) continue
    yield {
      location: locate(),
      detail: `an installed file must be bound by its own path, but "${path}" covers ${file}`,
      remedy: `Replace this entry by the files and folders in ${withoutSlash(path)}, with "${file}" as an entry of its own.`,
      subject,
    }
  }
}
