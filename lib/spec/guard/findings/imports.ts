/** The forbidden imports that the agent added, as `drift` judges them. */
import { extname } from 'node:path'
import type { WorktreeRecord } from '#schemas/guard-session'
import { compareWithBaseline, readBaselineIn } from '../../drift/baseline.ts'
import { Codebase } from '../../drift/codebase/codebase.ts'
import { languageOf } from '../../drift/codebase/languages.ts'
import { violationFinding } from '../../drift/findings.ts'
import { READERS } from '../../drift/readers.ts'
import { judgeImports } from '../../drift/rules/judge.ts'
import { listImportsOfFile, listImportsOfText } from '../../drift/sources.ts'
import type { Checkout } from '../boundary/checkout.ts'
import type { TextChange } from './change.ts'

export interface ImportFinding {
  /** The same for the same import on another line. */
  key: string
  path: string
  text: string
}

/** Adds what it finds to the record, so that `listStandingImports` can look for it again. */
export async function findAddedImports(
  checkout: Checkout,
  record: WorktreeRecord,
  changes: TextChange[],
): Promise<ImportFinding[]> {
  const found: ImportFinding[] = []
  let judge: Judge | undefined
  for (const change of changes) {
    if (!(await changesImports(change))) continue
    judge ??= await openJudge(checkout)
    const { path, before } = change
    const now = await judge(path)
    const former = new Set(now.length > 0 ? (await judge(path, before)).map(({ key }) => key) : [])
    const added = now.filter(({ key }) => !former.has(key))
    if (added.length === 0) continue
    const keys = [...(record.imports[path] ?? []), ...added.map(({ key }) => key)]
    record.imports[path] = [...new Set(keys)]
    found.push(...added)
  }
  return found
}

export async function listStandingImports(checkout: Checkout, { imports }: WorktreeRecord) {
  const standing: ImportFinding[] = []
  let judge: Judge | undefined
  for (const [path, keys] of Object.entries(imports)) {
    judge ??= await openJudge(checkout)
    standing.push(...(await judge(path)).filter(({ key }) => keys.includes(key)))
  }
  return standing
}

/** Most edits leave the imports alone, and then neither the Specs nor Git are needed. */
async function changesImports({ path, before, after }: TextChange): Promise<boolean> {
  const reader = after === '' ? undefined : await READERS[languageOf(path) ?? '']?.()
  if (!reader) return false
  const summarize = (text: string) =>
    JSON.stringify(reader.scan(text, extname(path)), (key, value) =>
      key === 'line' || key === 'column' ? undefined : value,
    )
  return summarize(before) !== summarize(after)
}

/** Judges a file, or a former text of it. */
type Judge = (path: string, text?: string) => Promise<ImportFinding[]>

/** With a fault in the Specs, an allowed import could look forbidden. The user hears of the fault instead. */
async function openJudge(checkout: Checkout): Promise<Judge> {
  const specs = await checkout.soundSpecs()
  if (!specs) return async () => []
  const codebase = await Codebase.load(checkout.root, specs)
  const baseline = await readBaselineIn(specs.tree)
  return async (path, text) => {
    const imports = await (text === undefined
      ? listImportsOfFile(codebase, path)
      : listImportsOfText(codebase, path, text))
    const violations = judgeImports(specs, codebase, imports)
    return compareWithBaseline(violations, baseline.imports).fresh.map((violation) => {
      const { rule_id, line, message, remediation } = violationFinding(specs, violation)
      const place = line ? `${path}:${line}` : path
      const key = `${rule_id} ${violation.to}`
      return { key, path, text: `${place}: ${message} [${rule_id}]. ${remediation}` }
    })
  }
}
