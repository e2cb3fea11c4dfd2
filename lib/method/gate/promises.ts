/** What a change takes away from the promises, and from the tests that declare them. */
import type { GateFinding } from '#schemas/gate'
import { groupBy } from '../../base/collections.ts'
import { readBlobs } from '../../base/git/objects.ts'
import { listed } from '../../base/text/text.ts'
import { readDeclarations } from '../../spec/declarations/declarations.ts'
import { mayDeclareTests } from '../../spec/declarations/sources.ts'
import { comparePromises, findRenamedPromises } from '../../spec/queries/changed-promises.ts'
import { mayHoldTests } from '../../spec/tests/languages/languages.ts'
import { readIndexedDeclarations } from '../../spec/validation/rules/evidence.ts'
import type { Head, PullRequest } from './pull-request.ts'
import { gateFinding } from './rules.ts'

/** New words can empty a promise as surely as its removal, so they need approval too. */
export async function findLostPromises(change: PullRequest, head: Head): Promise<GateFinding[]> {
  const base = head.isEdited ? await change.readBase() : undefined
  if (!base) return []
  const paths = [...change.changes.keys()]
  const { valid } = await readIndexedDeclarations(head.specIndex)
  // `prove` frees the old test of a scenario that differs in any way, even in its title.
  const withEditedTest = new Set(
    valid.flatMap(({ scenario_id, path }) => (change.changes.has(path) ? scenario_id : [])),
  )
  const compared = await comparePromises(head.specs, { paths, before: base.specs })
  return compared.flatMap(({ id, change, path, line, relied_on_by, saysTheSame }) => {
    if (change === 'added' || (saysTheSame && !withEditedTest.has(id))) return []
    const reliant = relied_on_by.length > 0 ? `. It is relied on by ${listed(relied_on_by)}` : ''
    return change === 'removed'
      ? gateFinding('gate.promise-removed', {
          path,
          message: `the change removes ${id}${reliant}`,
          fix: 'Restore the promise.',
          approval: id,
        })
      : gateFinding('gate.promise-changed', {
          ...{ path, line },
          message: `the change rewords ${id}${saysTheSame ? ' and edits its test' : ''}${reliant}`,
          fix: 'Restore its words. To promise more, add a new promise beside it.',
          approval: id,
        })
  })
}

/** The scenarios that had a test which is not skipped, and have none now. Nothing is run. */
export async function findLostTests(change: PullRequest, head: Head): Promise<GateFinding[]> {
  const paths = await listFormerTestFiles(change)
  const base = paths.length > 0 ? await change.readBase() : undefined
  if (!base) return []
  const former = (await readDeclarations(base.specs, paths)).valid.filter(({ skipped }) => !skipped)
  const { valid } = await readIndexedDeclarations(head.specIndex)
  const current = groupBy(valid, ({ scenario_id }) => scenario_id)
  const renamed = await findRenamedPromises(head.specs, {
    paths: [...change.changes.keys()],
    before: base.specs,
  })
  const byScenario = groupBy(former, ({ scenario_id: id }) => renamed.get(id) ?? id)
  return [...byScenario].flatMap(([id, [was]]) => {
    const [scenario, tests = []] = [head.specIndex.node(id), current.get(id)]
    if (!was || !scenario || tests.some(({ skipped }) => !skipped)) return []
    const [skipped] = tests
    const { path = was.path, line } = skipped ?? scenario.locate()
    return gateFinding('gate.proof-lost', {
      ...{ path, line },
      message: skipped
        ? `${id} has lost its proof: the test "${skipped.name}" is skipped`
        : `${id} has lost its proof: "${was.name}" in ${was.path} declared it, and no test does now`,
      fix: skipped
        ? 'Remove the skip.'
        : `Restore the test, or write one with the comment "verifies: ${id}" above it.`,
      approval: id,
    })
  })
}

/** The changed files that may have declared a scenario on the base. */
async function listFormerTestFiles({ root, base, changes }: PullRequest): Promise<string[]> {
  const paths = [...changes.values()].flatMap(({ path, change }) =>
    change !== 'added' && mayHoldTests(path) ? path : [],
  )
  const contents = await readBlobs(
    root,
    paths.map((path) => `${base}:${path}`),
  )
  return paths.filter((path, index) => contents[index] && mayDeclareTests(contents[index], path))
}
