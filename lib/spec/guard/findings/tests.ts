/** Keeps count of the tests that the agent takes from each scenario, and gives to it. A moved test comes to nothing. */
import { join } from 'node:path'
import type { WorktreeRecord } from '#schemas/guard-session'
import { sum } from '../../../base/collections.ts'
import type { SourceTest } from '../../tests/source-test.ts'
import type { Checkout } from '../boundary/checkout.ts'
import { readSourceFile } from '../session/files.ts'
import { decodeSource, type TextChange } from './change.ts'

const WEIGHTS = { always: 0, sometimes: 1, never: 2 }

export async function countTests({ tests }: WorktreeRecord, change: TextChange): Promise<void> {
  const { path } = change
  const [before, after] = [
    await readTests(path, change.before),
    await readTests(path, change.after),
  ]
  for (const id of new Set([...before, ...after].flatMap(({ scenarios }) => scenarios))) {
    const [former, now] = [testsOf(before, id), testsOf(after, id)]
    const gain = weigh(now) - weigh(former)
    if (gain === 0) continue
    const record = tests[id] ?? { balance: 0 }
    tests[id] = record
    record.balance += gain
    if (gain > 0) continue
    const namesakes = ({ names }: SourceTest) =>
      now.filter((it) => it.names.join() === names.join())
    const lost = former.find((test) => weigh(namesakes(test)) < weigh([test])) ?? former[0]
    const how = lost && namesakes(lost).length > 0 ? 'skipped' : 'removed'
    record.loss = { path, name: lost?.names.at(-1) ?? '', how, weight: weigh(former) }
  }
}

/** A line for each scenario that is still in the Specs, and still lacks a test that the agent took. */
export async function listLostTests(checkout: Checkout, { tests }: WorktreeRecord) {
  const lines: string[] = []
  for (const [id, { balance, loss }] of Object.entries(tests)) {
    if (balance >= 0 || !loss) continue
    const { path, name, how, weight } = loss
    const bytes = readSourceFile(join(checkout.root, path))
    const isBack = weigh(testsOf(await readTests(path, decodeSource(bytes)), id)) >= weight
    if (isBack || !(await isPromised(checkout, id))) continue
    lines.push(`${id}: its test "${name}" in ${path} was ${how}`)
  }
  return lines
}

async function readTests(path: string, text: string): Promise<SourceTest[]> {
  if (!/verifies/i.test(text)) return []
  const { findTests } = await import('../../tests/find-tests.ts')
  return findTests(path, text)
}

function testsOf(tests: SourceTest[], scenario: string): SourceTest[] {
  return tests.filter(({ scenarios }) => scenarios.includes(scenario))
}

function weigh(tests: SourceTest[]): number {
  return sum(tests.map(({ skip }) => WEIGHTS[skip ?? 'never']))
}

async function isPromised(checkout: Checkout, id: string): Promise<boolean> {
  const specs = await checkout.soundSpecs()
  if (!specs) return true
  const { readingOf } = await import('../../reading/reading.ts')
  return [...specs.documents.values()].some((document) => readingOf(specs, document).defines(id))
}
