/**
 * test/costs.json has the processor seconds that each test file takes. They put the slowest files
 * first, so that no core idles at the end, and they choose the files of `npm run test:quick`.
 */
import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { CHECKOUT } from './concorde.js'

const FILE = join(CHECKOUT, 'test/costs.json')

/** Half a minute on two cores, which leaves room for the build and for a slower machine. */
const QUICK_SECONDS = 60

export function readCosts() {
  return JSON.parse(readFileSync(FILE, 'utf8'))
}

/** A file that was never measured may be slow, so it comes before all others. */
export function sortSlowestFirst(files, costs) {
  const costOf = (file) => costs[file] ?? Number.MAX_VALUE
  return files.toSorted((left, right) => costOf(right) - costOf(left))
}

/** The files that were never measured, and as many of the cheapest as fit into QUICK_SECONDS. */
export function chooseQuick(files, costs) {
  let total = 0
  return sortSlowestFirst(files, costs)
    .reverse()
    .filter((file) => {
      total += costs[file] ?? 0
      return !(file in costs) || total <= QUICK_SECONDS
    })
}

/** Leaves out whatever is not a test file of this checkout, such as one that was deleted. */
export function writeCosts(costs) {
  const isTestFile = (file) => /^test\/.*\.test\.js$/.test(file) && existsSync(join(CHECKOUT, file))
  const files = Object.keys(costs).filter(isTestFile).sort()
  const sorted = Object.fromEntries(files.map((file) => [file, costs[file]]))
  const text = `${JSON.stringify(sorted, null, 2)}\n`
  if (text !== readFileSync(FILE, 'utf8')) writeFileSync(FILE, text)
}
