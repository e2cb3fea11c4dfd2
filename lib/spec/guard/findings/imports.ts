/** The forbidden imports that the agent added, as `drift` judges them. */
import { extname, join } from 'node:path'
import type { WorktreeRecord } from '#schemas/guard-session'
import { readerNameOf } from '../../drift/codebase/languages.ts'
import { READERS } from '../../drift/readers.ts'
import type { Checkout } from '../boundary/checkout.ts'
import { readCopy, removeCopy, writeCopy } from '../session/files.ts'
import { recordOf, type Session } from '../session/session.ts'
import type { TextChange } from './change.ts'
import type { ImportFinding, Judge } from './import-judge.ts'

/** Adds what it finds to the record, so that `listStandingImports` can look for it again. */
export async function findAddedImports(
  session: Session,
  checkout: Checkout,
  changes: TextChange[],
): Promise<ImportFinding[]> {
  const record = recordOf(session, checkout.root)
  const found: ImportFinding[] = []
  let judge: Judge | undefined
  for (const change of changes) {
    if (!(await changesImports(change))) continue
    judge ??= await openJudge(checkout, record)
    const { path, before } = change
    const added = await dropFormer(judge, await judge(path), path, before)
    addKeys(record, path, added)
    found.push(...added)
    await keepChange(session, checkout, change)
  }
  return found
}

/**
 * An import can turn out to be forbidden only later: when the file that it names is created, or a broken Spec
 * is mended. So the agent's changes are judged once more.
 */
export async function listStandingImports(session: Session, checkout: Checkout) {
  const record = recordOf(session, checkout.root)
  const standing: ImportFinding[] = []
  let judge: Judge | undefined
  for (const path of Object.keys(record.imports)) {
    if (!(await checkout.soundSpecs())) break
    judge ??= await openJudge(checkout, record)
    const file = join(checkout.root, path)
    const now = await judge(path)
    const [first, last] = KEPT.map((kind) => readCopy(session.folder, kind, file)?.toString())
    if (now.length > 0 && first !== undefined && last !== undefined) {
      addKeys(record, path, await dropFormer(judge, await judge(path, last), path, first))
    }
    for (const kind of KEPT) removeCopy(session.folder, kind, file)
    const keys = record.imports[path] ?? []
    if (keys.length === 0) delete record.imports[path]
    standing.push(...now.filter(({ key }) => keys.includes(key)))
  }
  return standing
}

const KEPT = ['first', 'last'] as const

/** Joins the change to the agent's earlier ones, unless somebody else has changed the imports in between. */
async function keepChange({ folder }: Session, { root }: Checkout, change: TextChange) {
  const { path, before, after } = change
  const file = join(root, path)
  const last = readCopy(folder, 'last', file)?.toString()
  const isJoined =
    last !== undefined &&
    before !== '' &&
    !(await changesImports({ path, before: last, after: before }))
  if (!isJoined) writeCopy(folder, 'first', file, before)
  writeCopy(folder, 'last', file, after)
}

/** Leaves out what the file had already when its text was `before`. */
async function dropFormer(judge: Judge, findings: ImportFinding[], path: string, before: string) {
  const former = findings.length > 0 ? await judge(path, before) : []
  const keys = new Set(former.map(({ key }) => key))
  return findings.filter(({ key }) => !keys.has(key))
}

function addKeys({ imports }: WorktreeRecord, path: string, findings: ImportFinding[]): void {
  imports[path] = [...new Set([...(imports[path] ?? []), ...findings.map(({ key }) => key)])]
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
