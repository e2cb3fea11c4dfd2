/** What the commands that edit a Module's `uses`, `exposes` and `forbids` have in common. */

import baselineShape from '#schemas/drift-baseline'
import type { RulesEdited } from '#schemas/rules-edited'
import { prettyJson } from '../../../base/json/json.ts'
import { parseShaped } from '../../../base/json/shape.ts'
import { DRIFT_BASELINE } from '../../../base/project/file-names.ts'
import { count } from '../../../base/text/text.ts'
import type { Context } from '../../../cli/context.ts'
import { findingsText } from '../../../cli/findings/text.ts'
import { commitHint } from '../../../cli/text/commit-hint.ts'
import { asText, wantsText } from '../../../cli/text/layout.ts'
import type { Answer } from '../../command.ts'
import { analyzeImports, type ImportAnalysis } from '../../drift/analyze.ts'
import {
  type Baseline,
  compareWithBaseline,
  EMPTY_BASELINE,
  toBaselineFile,
} from '../../drift/baseline.ts'
import { violationFinding } from '../../drift/findings.ts'
import { findRuleOwner, judgeImports, type Violation } from '../../drift/rules/judge.ts'
import { pairKey } from '../../drift/rules/module-imports.ts'
import type { SpecModule, Specs } from '../../load/model.ts'
import { loadSpecs } from '../../load/specs.ts'
import { WorktreeTree } from '../../load/worktree-tree.ts'
import { findNamedModule, type Place } from '../../promises/named-module.ts'
import { refreshRegistry } from '../../registry.ts'
import { SpecIndex } from '../../validation/model/spec-index.ts'
import { EditedTree } from '../edited-tree.ts'
import { exclusively } from '../exclusive.ts'
import { PendingEdits } from '../pending-edits.ts'
import { refuseNewErrors } from '../validate-edits.ts'

const MOST_SHOWN = 10

export interface RuleEdit {
  specs: Specs
  module: SpecModule
  edits: PendingEdits
  place: Place
  /** Sentences for the user, besides the changes. */
  notes: string[]
  /** The ids and packages that the command names. For an interface, the Module's own id. */
  subjects: Set<string>
}

interface Request {
  module: string
  'dry-run': boolean
  'accept-existing'?: boolean
  format?: string
}

/** `plan` adds to the edits, and returns a sentence for each change. All files are written, or none. */
export function editRules(
  { project: { root }, folder }: Context,
  request: Request,
  plan: (edit: RuleEdit) => Promise<string[]>,
): Promise<Answer> {
  const edit = async () => {
    const specs = await loadSpecs(new WorktreeTree(root).prefetchListing())
    specs.faults.refuse()
    const place = { root, folder }
    const module = await findNamedModule(specs, place, request.module)
    const edits = new PendingEdits(root)
    const notes: string[] = []
    const ruleEdit = { specs, module, edits, place, notes, subjects: new Set<string>() }
    const changes = await plan(ruleEdit)
    const after = await loadSpecs(new EditedTree(specs.tree, new Map(edits.contents)))
    mirrorUses(edits, after, module)
    if (edits.contents.size > 0) await refuseNewErrors(new SpecIndex(root, specs), edits, [])
    const broken = await updateBaseline(ruleEdit, after, request['accept-existing'])
    const files = [...edits.contents.keys()]
    const written = !request['dry-run'] && files.length > 0
    if (written) edits.write()
    const result = { module: module.id, changes, files, written, broken_imports: broken.length }
    return buildAnswer(root, request, result, after, broken, notes)
  }
  return request['dry-run'] ? edit() : exclusively(root, edit)
}

function mirrorUses(edits: PendingEdits, after: Specs, { id }: SpecModule): void {
  const { mirrored, stale } = refreshRegistry(after)
  const index = stale.find((each) => each.id === id && each.fields.includes('uses'))?.index
  if (index === undefined) return
  edits.setJson(after.registry, ['modules', index, 'uses'], mirrored.modules[index]?.uses)
}

/**
 * Drops the entries that the edit has made needless, and with `accepts` adds the imports that it makes
 * wrong. Returns those imports. A repeated command changes no rule, so it goes by the rule that it names.
 */
async function updateBaseline(
  ruleEdit: RuleEdit,
  after: Specs,
  accepts = false,
): Promise<Violation[]> {
  const { edits, specs: before, module } = ruleEdit
  if (edits.contents.size === 0 && !accepts) return []
  const { root } = after.tree
  const baseline = readUsualBaseline(before)
  const analysis = await analyzeImports(after, root, root, [])
  const earlier = new Set(judgeAsBefore(before, analysis).map(pairKey))
  const isDue = (violation: Violation) =>
    !earlier.has(pairKey(violation)) || (accepts && breaksNamedRule(violation, ruleEdit))
  const broken = compareWithBaseline(analysis.violations.filter(isDue), baseline.imports).fresh
  const present = new Set(analysis.violations.map(pairKey))
  const kept = baseline.imports.filter(
    (it) => present.has(pairKey(it)) || !earlier.has(pairKey(it)),
  )
  const unused = new Set([...analysis.unused, ...analysis.unjudged].map(pairKey))
  const uses = baseline.uses.filter((it) => it.from !== module.id || unused.has(pairKey(it)))
  const added = accepts ? broken : []
  const dropped = baseline.imports.length - kept.length + baseline.uses.length - uses.length
  if (added.length + dropped > 0) {
    const text = prettyJson(toBaselineFile({ ...baseline, imports: [...kept, ...added], uses }))
    if (baseline === EMPTY_BASELINE) edits.create(DRIFT_BASELINE, text)
    else edits.edit(DRIFT_BASELINE, () => text)
  }
  return broken
}

function breaksNamedRule(violation: Violation, { module, subjects }: RuleEdit): boolean {
  if ((findRuleOwner(violation) ?? violation.users[0])?.id !== module.id) return false
  if (violation.kind === 'forbidden') return subjects.has(violation.ban.target)
  if (violation.kind === 'limited') return subjects.has(violation.limit.target)
  const named = violation.kind === 'hidden' ? [module] : violation.providers
  return named.some(({ id }) => subjects.has(id))
}

/** It will be written back, so a damaged one is refused. */
function readUsualBaseline({ tree }: Specs): Baseline {
  if (tree.kind(DRIFT_BASELINE) === 'missing') return EMPTY_BASELINE
  const code = 'invalid_baseline'
  const bytes = tree.require(DRIFT_BASELINE, { code, remedy: 'Restore it from Git.' })
  return parseShaped(bytes, DRIFT_BASELINE, baselineShape, code).value
}

/** These edits move no file, so each has the same Modules on both sides. */
function judgeAsBefore(before: Specs, { codebase, imports }: ImportAnalysis): Violation[] {
  const owners = {
    ownersOf: (path: string) =>
      codebase.ownersOf(path).flatMap(({ id }) => before.modules.get(id) ?? []),
    filesIn: (folder: string) => codebase.filesIn(folder),
  }
  return judgeImports(before, owners, imports)
}

function buildAnswer(
  root: string,
  request: Request,
  result: RulesEdited,
  after: Specs,
  broken: Violation[],
  notes: string[],
): Answer {
  const { module, changes, files, written } = result
  const isAccepted = request['accept-existing'] === true
  const findings = (isAccepted ? [] : broken).map((violation) => ({
    ...violationFinding(after, violation),
    severity: 'warning' as const,
  }))
  const amount = count(broken.length, 'existing import')
  if (broken.length > 0) {
    notes.push(
      isAccepted
        ? `The baseline now lists ${amount}. To check all others, run: concorde drift --baseline ${DRIFT_BASELINE}`
        : `This makes ${amount} wrong, so drift and the gate will fail. Change the code, or repeat this command with --accept-existing.`,
    )
  }
  if (request['dry-run'] && files.length > 0)
    notes.push('Nothing was written, because of --dry-run.')
  const said = changes.length > 0 ? changes : ['The Specs already say so.']
  const shown = findings.length > 0 ? `\n${findingsText(root, findings.slice(0, MOST_SHOWN))}` : ''
  const hint = written ? [commitHint(root, files, `Change the rules on imports of ${module}`)] : []
  return {
    target: module,
    status: files.length > 0 ? 'success' : 'unchanged',
    artifacts: written ? files : [],
    findings,
    result,
    text: wantsText(request.format) ? asText(said) + shown : undefined,
    message: [...notes, ...hint].join('\n') || undefined,
  }
}
