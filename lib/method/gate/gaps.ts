/** Judges the source that drift did not read, and the imports that it could not follow, as far as a change adds them. */
import { extname } from 'node:path'
import type { GateFinding } from '#schemas/gate'
import { DRIFT_BASELINE } from '../../base/project/file-names.ts'
import { count, listed } from '../../base/text/text.ts'
import type { ImportAnalysis } from '../../spec/drift/analyze.ts'
import { type Baseline, readBaselineIn } from '../../spec/drift/baseline.ts'
import { findFixtureFolder } from '../../spec/drift/codebase/fixtures.ts'
import { type Import, isUnresolved } from '../../spec/drift/codebase/imports.ts'
import { readerNameOf } from '../../spec/drift/codebase/languages.ts'
import { EXPLANATIONS, staleFinding, unresolvedFinding } from '../../spec/drift/gap-findings.ts'
import { acceptGaps, compareGaps } from '../../spec/drift/gaps.ts'
import { hasImportRules } from '../../spec/drift/rules/judge.ts'
import { crossesModules, isDeclared, pairKey } from '../../spec/drift/rules/module-imports.ts'
import { kindOf } from '../../spec/drift/unread.ts'
import type { SpecModule } from '../../spec/load/model.ts'
import { roleOfFile } from '../../spec/tests/file-roles.ts'
import type { PullRequest } from './pull-request.ts'
import { gateFinding, toGateFinding } from './rules.ts'

export const BASELINE_APPROVAL = 'drift-baseline'
const UNREAD_APPROVAL = 'unread-imports'

/** The unresolved imports that may be this change's doing: it edits their file, or deletes what they name. */
export function listUnresolvedSuspects({ changes }: PullRequest, analysis: ImportAnalysis) {
  const deleted = new Set(
    [...changes.keys()].filter((path) => !analysis.codebase.has(path)).map(withoutEnding),
  )
  return analysis.imports.filter(
    (each) =>
      isUnresolved(each) &&
      each.target !== 'generated' &&
      !findFixtureFolder(each.from) &&
      (changes.has(each.from) || each.places?.some((path) => deleted.has(withoutEnding(path)))),
  )
}

/** `added` holds the unresolved imports that the base did not have. */
export async function judgeGaps(change: PullRequest, analysis: ImportAnalysis, added: Import[]) {
  noteUnreadLanguages(change, analysis)
  const isEdited = ({ from }: Import) => change.changes.has(from)
  // Whether the rest of the code can do without a deleted file is for the checks to say.
  const orphans = added.filter((it) => !isEdited(it)).map(({ from, line }) => `${from}:${line}`)
  if (orphans.length > 0)
    change.notes.push(`A deleted file is still imported at ${listed(orphans, 5)}.`)
  return [
    ...judgeUnresolved(analysis, added.filter(isEdited)),
    ...judgeUnreadFiles(change, analysis),
    ...(await judgeBaseline(change, analysis)),
  ]
}

/** Such an import fails if it is broken, or if there is a sign that it crosses a boundary. */
function judgeUnresolved(analysis: ImportAnalysis, added: Import[]): GateFinding[] {
  const { codebase } = analysis
  const isAdded = new Set(added)
  const older = analysis.imports.filter((each) => isUnresolved(each) && !isAdded.has(each))
  // What other files have long imported is made by a build, such as a compiled extension.
  const missedBefore = new Set(older.flatMap(({ places = [] }) => places))
  // Another such import in the same Module adds no dependency.
  const keyOf = ({ from, places }: Import) => `${codebase.ownersOf(from)[0]?.id} ${places}`
  const namedBefore = new Set(older.map(keyOf))
  const bases = [...codebase.missingBases].map(([path, name]) => `${path} extends ${name}`)
  return added.map((each): GateFinding => {
    const { from: path, line, column, specifier, target, places = [] } = each
    const unjudged = (message: string, fix: string) =>
      gateFinding('gate.unjudged', { path, line, column, message, fix, approval: UNREAD_APPROVAL })
    if (target === 'not_installed' && mayImportUndeclared(analysis, path)) {
      return unjudged(
        `"${specifier}" is not among the dependencies, and may be an alias of another Module's file: ${listed(bases, 3)}, which is missing`,
        "Install the project's dependencies, and generate what the tsconfig extends, before the gate runs.",
      )
    }
    const reason = target as Exclude<Import['target'], object | 'external'>
    const finding = toGateFinding(
      unresolvedFinding({ path, line: line ?? null, specifier, reason }),
    )
    const [, fix] = EXPLANATIONS[reason]
    const isTest = roleOfFile(path) === 'test'
    // A test often computes a path from the project's root.
    const stranger = (isTest && target === 'computed' ? [] : places)
      .flatMap((place) => codebase.ownersAround(place))
      .find((provider) => isUnrelated(analysis, path, provider))
    if (stranger && !namedBefore.has(keyOf(each))) {
      const message = `${finding.message}. It seems to reach into ${stranger.id}, with no "uses" or "contains" behind it`
      return unjudged(message, fix)
    }
    const isBroken =
      target === 'not_found' &&
      !isTest &&
      places.length > 0 &&
      places.every((place) => !codebase.has(place) && !missedBefore.has(place))
    return isBroken
      ? unjudged(finding.message, `${fix} If a build makes the file, have Git ignore it.`)
      : { ...finding, column }
  })
}

/** A source file that was not read may import anything, and a setting that was not read may hide any import. */
function judgeUnreadFiles(
  { changes, notes }: PullRequest,
  analysis: ImportAnalysis,
): GateFinding[] {
  const faulty = new Set(analysis.codebase.notes)
  return analysis.notes.flatMap((note) => {
    const { path, message } = note
    if (!changes.has(path)) return []
    const isSource = readerNameOf(path) !== undefined
    const isTestInput = findFixtureFolder(path) || roleOfFile(path) === 'test'
    if (!isSource && (isTestInput || !faulty.has(note))) {
      notes.push(`${path}: ${message}.`)
      return []
    }
    if (isSource && !mayImportUndeclared(analysis, path)) return []
    return gateFinding('gate.unjudged', {
      path,
      message: `${isSource ? "the file's imports are unknown" : 'imports may be missed because of this file'}: ${message}`,
      fix: isSource
        ? 'If it is generated, stop tracking it, or move it to a folder named generated at the root.'
        : 'Repair the file.',
      approval: UNREAD_APPROVAL,
    })
  })
}

/** An entry for a gap that does not exist yet would hide that of a later change from `drift --strict`. */
async function judgeBaseline({ changes, readBaseTree }: PullRequest, analysis: ImportAnalysis) {
  const baseline = await readBaselineIn(analysis.specs.tree)
  const violations = new Set(analysis.violations.map(pairKey))
  const stale = [
    ...baseline.imports.filter((pair) => !violations.has(pairKey(pair))),
    ...compareGaps(analysis, baseline).stale,
  ]
  const warnings = stale
    .filter(({ from }) => changes.has(from))
    .map((pair) => toGateFinding(staleFinding(pair, DRIFT_BASELINE)))
  if (!changes.has(DRIFT_BASELINE)) return warnings

  const entriesOf = ({ unread = [], unresolved = [] }: Partial<Baseline>) => [
    ...unread,
    ...unresolved.map(({ from, to }) => `${from} to ${to}`),
  ]
  const justified = new Set(
    [await readBaselineIn(await readBaseTree()), acceptGaps(analysis)].flatMap(entriesOf),
  )
  const early = entriesOf(baseline).filter((entry) => !justified.has(entry))
  if (early.length === 0) return []
  const grown = gateFinding('gate.baseline-grown', {
    path: DRIFT_BASELINE,
    message: `the baseline now accepts gaps that the code does not have: ${listed(early, 3)}`,
    fix: 'Take them out of the baseline.',
    approval: BASELINE_APPROVAL,
  })
  return [grown]
}

function noteUnreadLanguages({ changes, notes }: PullRequest, analysis: ImportAnalysis): void {
  const kinds = new Set(analysis.unread.map(({ name }) => name))
  const unread = [...changes.keys()].filter(
    (path) => kinds.has(kindOf(path)) && analysis.codebase.isBound(path),
  )
  if (unread.length === 0) return
  const endings = new Set(unread.map((path) => extname(path)))
  notes.push(
    `No imports were read from ${count(unread.length, 'changed file')} (${listed([...endings])}), since drift does not know the language.`,
  )
}

/** Whether the file could import something that it must not. */
function mayImportUndeclared(analysis: ImportAnalysis, from: string): boolean {
  if (hasImportRules(analysis.specs) && analysis.codebase.ownersOf(from).length > 0) return true
  return [...analysis.specs.modules.values()].some(
    (provider) => provider.bindings.length > 0 && isUnrelated(analysis, from, provider),
  )
}

function isUnrelated({ codebase }: ImportAnalysis, from: string, provider: SpecModule): boolean {
  const link = { from, to: '', users: codebase.ownersOf(from), providers: [provider] }
  return crossesModules(link) && !isDeclared(link)
}

/** An import may name a file without its extension, or by its folder. */
function withoutEnding(path: string): string {
  return path.replace(/(?:\/(?:index|__init__))?\.\w+$|\/$/, '')
}
