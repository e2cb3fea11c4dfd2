import { readFileSync } from 'node:fs'
import { prettyJson } from '../../base/json/json.ts'
import type { Declaration } from '../../cli/declaration.ts'

const OPERATIONS = 'share/operations.json'

/**
 * The workers of each Operation, for Harness, which may not import Method. People see them in the
 * order of this file, so that order is kept, and a new Operation comes last.
 */
export function operationTable(declarations: Declaration[]): Record<string, string> {
  const declared = new Map(
    declarations.flatMap(({ name, workers }) =>
      workers ? [[name.replace(/^run /, ''), workers]] : [],
    ),
  )
  const listed = Object.keys(JSON.parse(readFileSync(OPERATIONS, 'utf8')))
  const names = [...listed, ...declared.keys()].filter((name) => declared.has(name))
  return {
    [OPERATIONS]: prettyJson(Object.fromEntries(names.map((name) => [name, declared.get(name)]))),
  }
}
