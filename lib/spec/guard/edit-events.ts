/** What the guard does before and after the agent's edit tools. */
import { groupBy } from '../../base/collections.ts'
import { Refusal } from '../../base/errors/refusal.ts'
import { readBlobs } from '../../base/git/objects.ts'
import { oneLine } from '../../cli/text/layout.ts'
import { onlyReads, readEdits } from './agents/edits.ts'
import type { Checkout } from './boundary/checkout.ts'
import { isMetadata } from './boundary/checkout.ts'
import { readImportRules } from './boundary/claims.ts'
import type { Objection, Write } from './boundary/judge.ts'
import { isBesideProject, locateTargets } from './boundary/locate.ts'
import { isSwitch } from './boundary/switches.ts'
import { decodeSource, type TextChange } from './findings/change.ts'
import { findAddedImports } from './findings/imports.ts'
import { countTests } from './findings/tests.ts'
import type { HookRun } from './hook-run.ts'
import { isSource, readCopy, readSourceFile, removeCopy, saveCopy } from './session/files.ts'
import { recordOf } from './session/session.ts'
import { readVersion } from './session/snapshot.ts'
import { formatList, formatRefusal } from './text.ts'

export async function beforeEdit(run: HookRun): Promise<void> {
  const { home, session } = run
  const targets = listTargets(run)
  if (targets.length === 0 && home.focus && !onlyReads(run.call.input)) {
    throw new Refusal({
      code: 'invalid_input',
      detail: "the input of the agent's edit tool names no file, so the edit was not checked",
      remedy: 'Update Concorde, since the agent may have changed its tools.',
    })
  }
  for (const [checkout, group] of groupBy(targets, ({ checkout }) => checkout)) {
    const objections = checkout
      ? await judgeWrites(checkout, group)
      : await judgeOutside(
          home,
          group.map(({ file }) => file),
        )
    if (objections.length === 0) continue
    const { focus } = checkout ?? home
    const modules = await (checkout ?? home).listModules()
    run.refusal = formatRefusal(focus && { ...focus, modules }, objections)
    return
  }
  for (const { checkout, file, path } of targets) {
    if (checkout && isSource(path)) saveCopy(session.folder, 'before', file)
  }
}

export async function afterEdit(run: HookRun): Promise<void> {
  const { folder } = run.session
  for (const [checkout, group] of groupBy(listTargets(run), ({ checkout }) => checkout)) {
    if (!checkout) continue
    const record = recordOf(run.session, checkout.root)
    const changes: TextChange[] = []
    for (const { file, path } of group) {
      const wasUncommitted = record.snapshot?.dirty[path] !== undefined
      const version = readVersion(file)
      record.edited[path] = version.stamp
      if (record.snapshot) record.snapshot.dirty[path] = version
      // So that a Spec that this edit has broken is reported.
      if (isMetadata(path) || path.startsWith('.concorde/')) await checkout.specs()
      if (!isSource(path)) continue
      const before =
        readCopy(folder, 'before', file) ??
        readCopy(folder, 'seen', file) ??
        (wasUncommitted
          ? undefined
          : ((await readBlobs(checkout.root, [`HEAD:${path}`]))[0] ?? NOTHING))
      const after = readSourceFile(file)
      removeCopy(folder, 'before', file)
      saveCopy(folder, 'seen', file)
      if (before && after) {
        changes.push({ path, before: decodeSource(before), after: decodeSource(after) })
      }
    }
    await reviewChanges(run, checkout, changes)
  }
}

const NOTHING = Buffer.alloc(0)

/** Tells the agent of the forbidden imports that it added, and keeps count of the tests for when it stops. */
export async function reviewChanges(run: HookRun, checkout: Checkout, changes: TextChange[]) {
  const record = recordOf(run.session, checkout.root)
  for (const change of changes) await countTests(record, change)
  for (const { path, before, after } of changes.filter(({ path }) => isMetadata(path))) {
    const [former, now] = [readImportRules(before), readImportRules(after)]
    // That is a way to make a forbidden import allowed, and a decision for the user.
    if (former && now && former !== now) {
      run.notices.push(oneLine(`Concorde: the agent changed the allowed imports in ${path}.`))
    }
  }
  const added = await findAddedImports(run.session, checkout, changes)
  if (added.length === 0) return
  const list = formatList(added.map(({ text }) => text))
  run.context.push(`Concorde: the Specs do not allow these imports, which you just added.\n${list}`)
}

function listTargets(run: HookRun) {
  const { cwd, input } = run.call
  return (onlyReads(input) ? [] : readEdits(input)).flatMap((edit) =>
    locateTargets(run.home.project, cwd, edit).map(({ file, inside }) => ({
      ...edit,
      file,
      path: inside?.path ?? file,
      checkout: inside && run.checkoutOf(inside.project),
    })),
  )
}

/** Most calls after an edit need none of its code. */
async function judgeWrites(checkout: Checkout, writes: Write[]): Promise<Objection[]> {
  return (await import('./boundary/judge.ts')).judgeWrites(checkout, writes)
}

/** Plans, memories and temporary files lie outside the project, and are the agent's own business. */
async function judgeOutside(home: Checkout, files: string[]): Promise<Objection[]> {
  const objections = files.flatMap((path) => {
    if (isSwitch(home.project, path)) return { path, reason: 'could switch the guard off' }
    return isBesideProject(home.project, path)
      ? { path, reason: `is outside the project ${home.root}` }
      : []
  })
  return objections.length === 0 || (await home.listModules()).length === 0 ? [] : objections
}
