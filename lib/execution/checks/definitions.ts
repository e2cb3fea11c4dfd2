import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import checksShape, { type CheckDefinition } from '#schemas/checks'
import type { Refusal } from '../../base/errors.ts'
import { listIfPresent } from '../../base/files.ts'
import type { Field } from '../../base/json.ts'
import { PATH_REMEDY, pathProblem, sortedByBytes, withoutSlash } from '../../base/paths.ts'
import { parseShaped } from '../../base/shape.ts'

export const CHECKS_FOLDER = '.concorde/checks'

/** A check with its defaults filled in, and the Module that its file is named for. */
export interface Check extends Required<CheckDefinition> {
  module: string
  file: string
  /** A refusal that points at one of the check's fields in its file. */
  refusal(code: string, field: Field, detail: string, remedy: string): Refusal
}

/** All the project's checks, by file name and then by position. One bad file refuses them all. */
export function loadChecks(root: string): Check[] {
  const names = listIfPresent(join(root, CHECKS_FOLDER)).map(({ name }) => name)
  const files = sortedByBytes(names.filter((name) => /^[^.].*\.json$/i.test(name)))
  const checks = new Map<string, Check>()
  for (const check of files.flatMap((name) => checksIn(root, name))) {
    const twin = checks.get(check.id)
    if (twin) {
      const detail = `${twin.file} already has a check with the id ${check.id}`
      throw check.refusal('invalid_check', ['id'], detail, 'Give each check an id of its own.')
    }
    requireSoundPaths(check)
    checks.set(check.id, check)
  }
  return [...checks.values()]
}

function checksIn(root: string, name: string): Check[] {
  const path = `${CHECKS_FOLDER}/${name}`
  const file = parseShaped(readFileSync(join(root, path)), path, checksShape, 'invalid_check')
  return file.value.checks.map(({ inputs = [], scratch = [], ...definition }, index) => ({
    when: 'always',
    network: true,
    env: {},
    ...definition,
    inputs: inputs.map(withoutSlash),
    scratch: scratch.map(withoutSlash),
    module: name.slice(0, -'.json'.length),
    file: path,
    refusal: (code, field, ...words) => file.refusal(code, ['checks', index, ...field], ...words),
  }))
}

function requireSoundPaths(check: Check): void {
  for (const key of ['inputs', 'scratch'] as const) {
    for (const [index, path] of check[key].entries()) {
      const problem = pathProblem(path)
      if (problem)
        throw check.refusal(
          'invalid_check',
          [key, index],
          `the path "${path}" ${problem}`,
          PATH_REMEDY,
        )
    }
  }
}
