/** Gives a Module several children at once. They may use one another, so none can be added alone. */
import type { ModuleBlock } from '#schemas/metadata'
import type { SurveyedChild, SurveyedExternal } from '#schemas/survey-claim'
import { Refusal } from '../../base/errors/refusal.ts'
import { sortedByBytes } from '../../base/files/paths.ts'
import { prettyJson } from '../../base/json/json.ts'
import { singleSpaced } from '../../base/text/text.ts'
import { filesOf, metadataPath, type SpecModule, writtenPaths } from '../load/model.ts'
import { loadSpecs, requireModule } from '../load/specs.ts'
import { WorktreeTree } from '../load/worktree-tree.ts'
import { markdownText } from '../markdown-text.ts'
import { registryRecord } from '../registry.ts'
import { Inspection } from '../validation/model/spec-index.ts'
import { checkPaths, holds } from './bindable.ts'
import { DraftTree } from './edited-tree.ts'
import { checkIdentity, type Identity } from './identity.ts'
import { bindingsTaking, releasePaths } from './move-paths.ts'
import { Draft } from './pending-edits.ts'
import { childPassage, stubAmong, targetOf } from './stub.ts'
import { refuseNewErrors } from './validate-edits.ts'

export interface Division {
  children: SurveyedChild[]
  externals: SurveyedExternal[]
}

type Child = SurveyedChild & Identity

/** The division as a draft that gives the Specs no new error. Nothing is written until it is. */
export async function draftDivision(root: string, parentId: string, division: Division) {
  const tree = new WorktreeTree(root)
  const specs = await loadSpecs(tree)
  specs.faults.refuse()
  const before = new Inspection(root, specs)
  const parent = requireModule(specs, parentId)
  const { children, externals } = await checked(before, parent, division)

  const draft = new Draft(root)
  const record = specs.registry.value.modules.findIndex(({ id }) => id === parent.id)
  const addToParent = (relation: 'contains' | 'includes', value: unknown) => {
    draft.setJson(parent.entry.metadata, ['module', relation, -1], value)
    draft.setJson(specs.registry, ['modules', record, relation, -1], value)
  }
  const includesOf = (module: string): ModuleBlock['includes'] =>
    externals
      .filter(({ used_by }) => used_by === module)
      .map(({ path, reason }) => ({ kind: 'external', target: path, reason }))

  const created = []
  for (const child of children) {
    const { id, title, entry } = child
    const bound = await bindingsTaking(specs, tree, parent, child.entries)
    const providers = child.uses.map(
      ({ target }) =>
        children.find((each) => each.id === target) ?? targetOf(requireModule(specs, target)),
    )
    const { block, files } = stubAmong(child, { providers, children: [] }, bound)
    const module = { ...block, includes: includesOf(id) }
    const metadata = JSON.parse(files.get(metadataPath(entry)) ?? '')
    draft.create(entry, `${files.get(entry)}\n${surveyPassage(child)}`)
    draft.create(metadataPath(entry), prettyJson({ ...metadata, module }))
    draft.setJson(specs.registry, ['modules', -1], registryRecord(id, entry, module))

    const { contains, passage } = childPassage(specs, parent, child)
    draft.append(
      parent.entry.path,
      created.length === 0 ? passage : passage.replace(/^## .*\n\n/, ''),
    )
    addToParent('contains', contains)
    created.push({ id, title, entry, entries: sortedByBytes(writtenPaths(bound)) })
  }
  for (const include of includesOf(parent.id)) addToParent('includes', include)
  const taken = [
    ...children.flatMap(({ entries, entry }) => [...entries, ...filesOf({ path: entry })]),
    ...externals.map(({ path }) => path),
  ]
  const { removed } = await releasePaths(draft, tree, parent, taken)
  await refuseNewErrors(before, draft, removed)

  const after = requireModule(await loadSpecs(new DraftTree(root, draft.contents)), parent.id)
  const pathsOf = ({ bindings }: SpecModule) => sortedByBytes(bindings.map(({ path }) => path))
  const entries = { before: pathsOf(parent), after: pathsOf(after) }
  return { draft, created, children, externals, entries }
}

/** The division with its paths as entries, once no path is missing, foreign or given twice. */
async function checked(inspection: Inspection, parent: SpecModule, division: Division) {
  const { specs } = inspection
  const children: Child[] = []
  for (const child of division.children) {
    const identity = await checkIdentity(inspection, child)
    if (children.some(({ id }) => id === child.id)) throw unsound(`two children are ${child.id}`)
    const entries = await checkPaths(specs, parent, child.entries, identity.entry)
    children.push({ ...child, ...identity, entries })
  }
  const externals: SurveyedExternal[] = []
  for (const external of division.externals) {
    const { used_by } = external
    if (![parent, ...children].some(({ id }) => id === used_by)) {
      throw unsound(
        `${external.path} is used by ${used_by}, which is neither ${parent.id} nor a child`,
      )
    }
    const [path = ''] = await checkPaths(specs, parent, [external.path], parent.entry.path)
    externals.push({ ...external, path })
  }

  const claims = [
    ...children.flatMap(({ id, entries }) => entries.map((path) => ({ by: id, path }))),
    ...externals.map(({ path }) => ({ by: 'the externals', path })),
  ]
  for (const one of claims) {
    const other = claims.find(({ by, path }) => by !== one.by && holds(one.path, path))
    if (other) throw unsound(`${one.path} of ${one.by} overlaps ${other.path} of ${other.by}`)
  }
  return { children, externals }
}

function surveyPassage({ purpose, uses }: SurveyedChild): string {
  const plain = (text: string) => markdownText(singleSpaced(text))
  const needs = uses.map(({ target, reason }) => `- From ${plain(target)}: ${plain(reason)}`)
  const blocks = [
    '## From the survey',
    'This is how the code looked to a survey. It promises nothing.',
    [`- Purpose: ${plain(purpose)}`, ...needs].join('\n'),
  ]
  return `${blocks.join('\n\n')}\n`
}

function unsound(detail: string): Refusal {
  const remedy =
    'Give each path to one Module. To leave part of a folder out, list its other parts.'
  return new Refusal({ code: 'unsound_division', detail, remedy })
}
