/** The forbidden imports that the agent added, as `drift` judges them. */
import { extname } from 'node:path'
import type { WorktreeRecord } from '#schemas/guard-session'
import { readerNameOf } from '../../drift/codebase/languages.ts'
import { READERS } from '../../drift/readers.ts'
import type { Checkout } from '../boundary/checkout.ts'
import type { TextChange } from './change.ts'
import type { ImportFinding, Judge } from './import-judge.ts'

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
    judge ??= await openJudge(checkout, record)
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

export async function listStandingImports(checkout: Checkout, record: WorktreeRecord) {
  const standing: ImportFinding[] = []
  let judge: Judge | undefined
  for (const [path, keys] of Object.entries(record.imports)) {
    judge ??= await openJudge(checkout, record)
    standing.push(...(await judge(path)).filter(({ key }) => keys.includes(key)))
  }
  return standing
}

/** Most edits leave the imports alone, and then neither the Specs nor Git are needed. */
async function changesImports({ path, before, after }: TextChange): Promise<boolean> {
  const reader = after === '' ? undefined : await READERS[readerNameOf(path) ?? '']?.()
  if (!reader) return false
  const summarize = (text: string) =>
    JSON.stringify(reader.scan(text, extname(path)), (key, value) =>
      key === 'line' || key === 'column' ? undefined : value,
    )
  return summarize(before) !== summarize(after)
}

async function openJudge(checkout: Checkout, record: WorktreeRecord): Promise<Judge> {
  return (await import('./import-judge.ts')).createJudge(checkout, record)
}
