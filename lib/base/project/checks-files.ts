/** The checks files, which `check` runs and `spec-validation` judges. */

import { join } from 'node:path'
import checksShape, { type CheckDefinition } from '#schemas/checks'
import type { ErrorCode } from '../errors/codes.ts'
import { asRefusal, Refusal } from '../errors/refusal.ts'
import { didYouMean } from '../errors/suggest.ts'
import { isLinked, listIfPresent, statIfPresent } from '../files/files.ts'
import {
  PATH_REMEDY,
  pathProblem,
  sortedByBytes,
  withoutDotSlash,
  withoutSlash,
} from '../files/paths.ts'
import { readSettingsFile } from '../files/stored.ts'
import type { Field } from '../json/json.ts'
import { REPORT_WORD } from './report-words.ts'

export const CHECKS_FOLDER = '.concorde/checks'

/** A check with its defaults filled in, and the Module that its file is named for. */
export interface Check extends Required<CheckDefinition> {
  env: Record<string, string>
  module: string
  file: string
  /** A refusal that points at one of the check's fields in its file. */
  refusal(code: ErrorCode, field: Field, detail: string, remedy: string): Refusal
}

export interface ChecksFile {
  module: string
  checks: Check[]
  faults: Refusal[]
}

const CHECKS_FILE = /^[^.].*\.json$/i

/** Files that are ignored in the checks folder: a README, and what Git, editors and file managers leave. */
const UNRELATED_FILE =
  /^\.(?!module\..*\.json$)|~$|^#.*#$|^(?:Thumbs\.db|desktop\.ini|README(?:\.md)?)$/i

/** Every file of the checks folder, by name. `modules` are the registered ones, in a project that has Specs. */
export function readChecksFiles(root: string, modules: string[] | undefined): ChecksFile[] {
  const names = listIfPresent(join(root, CHECKS_FOLDER)).map(({ name }) => name)
  const seen = new Map<string, Check>()
  return sortedByBytes(names.filter((name) => !UNRELATED_FILE.test(name))).map((name) => {
    if (!CHECKS_FILE.test(name)) return unreadFileError(name)
    const path = `${CHECKS_FOLDER}/${name}`
    const { module, checks, faults } = readChecksFile(root, path, name.slice(0, -'.json'.length))
    for (const check of checks) {
      const twin = seen.get(check.id)
      if (twin) faults.push(repeatedId(check, twin))
      else seen.set(check.id, check)
      faults.push(
        ...invalidPathErrors(check),
        ...invalidReportErrors(check),
        ...misspeltReportErrors(check),
      )
    }
    if (modules && !modules.includes(module)) faults.push(unknownModuleError(path, module, modules))
    return { module, checks, faults }
  })
}

/**
 * A refusal for each input that is missing or is a symbolic link. `root` is a real path. The disk is
 * asked about the paths for which `kindOf` has no answer.
 */
export function missingInputs(
  root: string,
  check: Check,
  kindOf?: (path: string) => string | undefined,
): Refusal[] {
  return check.inputs.flatMap((path, index) => {
    if (pathProblem(path)) return []
    const kind = kindOf?.(path)
    const linked = kind ? kind === 'link' : isLinked(`${root}/${path}`)
    if (!linked && (kind ? kind !== 'missing' : statIfPresent(`${root}/${path}`))) return []
    return check.refusal(
      'check_input_missing',
      ['inputs', index],
      `the input "${path}" ${linked ? 'is reached through a symbolic link' : 'does not exist'}`,
      'Name real files and folders of the project. Wildcards are not expanded.',
    )
  })
}

/** People write `"PORT": 8080`, and a program gets only text. */
export function variablesAsText(env: CheckDefinition['env'] = {}): Record<string, string> {
  return Object.fromEntries(Object.entries(env).map(([name, value]) => [name, String(value)]))
}

function readChecksFile(root: string, path: string, module: string): ChecksFile {
  try {
    const file = readSettingsFile(root, path, checksShape, 'invalid_check')
    if (!file) return { module, checks: [], faults: [] }
    const checks = file.value.checks.map(
      ({ inputs = [], scratch = [], reports = [], env, ...definition }, index): Check => ({
        when: 'always',
        network: false,
        read: [],
        pass_env: [],
        ...definition,
        inputs: inputs.map(withoutDotSlash).map(withoutSlash),
        scratch: scratch.map(withoutDotSlash).map(withoutSlash),
        reports: reports.map(withoutDotSlash),
        env: variablesAsText(env),
        module,
        file: path,
        refusal: (code, field, ...words) =>
          file.refusal(code, ['checks', index, ...field], ...words),
      }),
    )
    return { module, checks, faults: [] }
  } catch (error) {
    const fault = new Refusal({ location: { path }, ...asRefusal(error).fields })
    return { module, checks: [], faults: [fault] }
  }
}

function repeatedId(check: Check, twin: Check): Refusal {
  const detail = `${twin.file} already has a check with the id ${check.id}`
  return check.refusal('invalid_check', ['id'], detail, 'Give each check an id of its own.')
}

function invalidPathErrors(check: Check): Refusal[] {
  return (['inputs', 'scratch'] as const).flatMap((key) =>
    check[key].flatMap((path, index) => {
      const problem = pathProblem(path)
      const detail = `the path "${path}" ${problem}`
      return problem ? check.refusal('invalid_check', [key, index], detail, PATH_REMEDY) : []
    }),
  )
}

function invalidReportErrors(check: Check): Refusal[] {
  return check.reports.flatMap((pattern, index) => {
    const problem = pattern.includes('{report}')
      ? 'holds {report}, which belongs in "argv" or "env"'
      : /^!|\/$/.test(pattern)
        ? 'is not a pattern of files'
        : pathProblem(pattern)
    const remedy = 'Name files from the project root, as in "build/reports/*.xml", or "{log}".'
    const detail = `the report "${pattern}" ${problem}`
    return problem ? check.refusal('invalid_check', ['reports', index], detail, remedy) : []
  })
}

/** The runner would write a file of that name, and the check would pass without a report. */
function misspeltReportErrors(check: Check): Refusal[] {
  const words = [
    ...check.argv.map((word, index): [string, Field] => [word, ['argv', index]]),
    ...Object.entries(check.env).map(([name, word]): [string, Field] => [word, ['env', name]]),
  ]
  return words.flatMap(([word, field]) => {
    const [, written = REPORT_WORD] = /^(?:-\S*=)?(\{\s*report\s*\})$/i.exec(word) ?? []
    if (written === REPORT_WORD) return []
    const detail = `${written} is not replaced by the path of a report`
    return check.refusal('invalid_check', field, detail, `Write it as ${REPORT_WORD}.`)
  })
}

/** Its checks would never run, and nobody would notice. */
function unreadFileError(name: string): ChecksFile {
  const module = name.replace(/^\.|\.(?:json\w*|ya?ml|toml|txt)\b.*$/gi, '')
  const fileName = module.startsWith('module.') ? module : 'MODULE_ID'
  const fault = new Refusal({
    code: 'invalid_check',
    detail: `this is not read: ${CHECKS_FOLDER}/ may hold only files named MODULE_ID.json, and no folders`,
    remedy: `If it holds checks, put them in ${CHECKS_FOLDER}/${fileName}.json. Otherwise move it out of that folder.`,
    location: { path: `${CHECKS_FOLDER}/${name}` },
  })
  return { module, checks: [], faults: [fault] }
}

/** A file named for no Module would never run, and nobody would notice. */
function unknownModuleError(path: string, module: string, modules: string[]): Refusal {
  return new Refusal({
    code: 'invalid_check',
    detail: `a checks file is named for its Module, and no Module has the id "${module}"`,
    remedy: `${didYouMean(module, modules)}Rename the file, or delete it.`,
    location: { path },
  })
}
