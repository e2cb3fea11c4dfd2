/**
 * Adds `verifies:` comments to the tests that the worker names. Concorde does it, because the
 * worker may write only Specs.
 */

import { readFileSync, statSync } from 'node:fs'
import { join } from 'node:path'
import type { CodeToSpecClaim } from '#schemas/code-to-spec-claim'
import type { CodeToSpecOutput, TestLink } from '#schemas/code-to-spec-output'
import { asRefusal } from '../../base/errors/refusal.ts'
import { replaceFile } from '../../base/files/files.ts'
import { decodeText } from '../../base/text/text.ts'
import { callCommand } from '../../cli/call.ts'
import type { Run } from '../../execution/runs/run.ts'
import { toWorktreePath } from '../../harness/worker/result.ts'
import { addMark, removeMark } from '../../spec/declarations/mark.ts'

type Links = Pick<CodeToSpecOutput, 'linked_tests' | 'unlinked_tests'>

export async function linkTests({ project: { root }, modules }: Run, claim: CodeToSpecClaim) {
  const named: TestLink[] = claim.promises.flatMap(({ kind, id, tests = [] }) =>
    kind === 'scenario' && id ? tests.map((test) => ({ scenario: id, test })) : [],
  )
  const links: Links = { linked_tests: [], unlinked_tests: [] }
  if (named.length === 0) return links
  const { scenarios } = (await callCommand({ root }, 'coverage', { modules })).result
  const all = (await callCommand({ root }, 'modules', { files: true })).result
  const bound = new Set(all.modules.flatMap(({ files = [] }) => files))

  for (const { scenario, test: written } of named) {
    const [file = '', ...parts] = written.split('::')
    const path = toWorktreePath(root, file)
    const link = { scenario, test: [path, ...parts].join('::') }
    const reason =
      (!scenarios.some(({ id }) => id === scenario) && 'the Modules have no such scenario') ||
      (parts.length === 0 && 'it is not of the form PATH::NAME') ||
      (!bound.has(path) && 'no Module binds such a file') ||
      editTestFile(root, link, addMark)
    if (reason) links.unlinked_tests.push({ ...link, reason })
    else links.linked_tests.push(link)
  }
  return links
}

/**
 * Removes the comments of scenarios that the worker has since dropped, because it cannot edit the
 * tests itself.
 */
export async function unlinkDroppedScenarios({
  project: { root },
  name,
  inputs,
}: Run): Promise<void> {
  const earlier = inputs
    .filter((input) => input.name === name)
    .flatMap(({ output }) => (output as unknown as Links).linked_tests)
  if (earlier.length === 0) return
  // If the Specs do not load, the validation that follows reports it.
  const coverage = await callCommand({ root }, 'coverage', {})
    .then(({ result }) => result)
    .catch(() => undefined)
  if (!coverage) return
  for (const link of earlier) {
    if (!coverage.scenarios.some(({ id }) => id === link.scenario))
      editTestFile(root, link, removeMark)
  }
}

/** Returns the reason if the file could not be changed. */
function editTestFile(
  root: string,
  { test, scenario }: TestLink,
  change: typeof addMark,
): string | undefined {
  const [path = '', ...parts] = test.split('::')
  const file = join(root, path)
  try {
    const bytes = readFileSync(file)
    // Throws if the file is not UTF-8, because writing it back would garble it.
    decodeText(bytes, path)
    const marked = change(path, bytes.toString(), parts.join('::'), scenario)
    if (marked !== bytes.toString()) replaceFile(file, marked, statSync(file).mode & 0o777)
    return undefined
  } catch (error) {
    return asRefusal(error).message
  }
}
