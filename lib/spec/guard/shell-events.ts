/** Watches the worktrees around the agent's shell commands. It reports, and never reverts. */
import { join, relative } from 'node:path'
import type { Snapshot } from '#schemas/guard-session'
import { isWithin } from '../../base/files/paths.ts'
import { readBlobs } from '../../base/git/objects.ts'
import { CHECK_TIMES, DEFAULT_REGISTRY } from '../../base/project/file-names.ts'
import { listed } from '../../base/text/text.ts'
import { oneLine } from '../../cli/text/layout.ts'
import { readShellCommand } from './agents/edits.ts'
import { type Checkout, isMetadata } from './boundary/checkout.ts'
import { readClaims, subtractClaims } from './boundary/claims.ts'
import { judgeWrites } from './boundary/judge.ts'
import { findWorktreeOf } from './boundary/locate.ts'
import { hasMissedChange } from './boundary/stored.ts'
import { reviewChanges } from './edit-events.ts'
import { decodeSource, type TextChange } from './findings/change.ts'
import { listChangedSwitches, maySwitchOff, readSwitches } from './findings/switches.ts'
import type { HookRun } from './hook-run.ts'
import { isSource, readCopy, readSourceFile } from './session/files.ts'
import { listOthersEdits, recordOf } from './session/session.ts'
import { findShellWrites, type ShellWrite } from './session/shell-writes.ts'
import { isSameVersion, takeSnapshot, updateCopies } from './session/snapshot.ts'
import { formatShellWrites } from './text.ts'

/** Concorde's commands write these as a matter of course. */
const RECORDS = [DEFAULT_REGISTRY, CHECK_TIMES, '.concorde/issues/']

/** A command that rewrites more files than this is a formatter or a generator, and the gate is the place to judge it. */
const MOST_SOURCES = 2000

export async function beforeShell(run: HookRun): Promise<void> {
  const { state } = run.session
  await reportMissedEdits(run)
  // While another command runs, what has changed may be its doing.
  await observe(run, state.shells.length > 0)
  state.shells.push(run.call.subagent ?? '')
  const command = readShellCommand(run.call.input)
  if (maySwitchOff(command)) {
    const start = oneLine(command).slice(0, 200)
    run.notices.push(`Concorde: this command of the agent may switch the guard off: ${start}`)
  }
}

export async function afterShell(run: HookRun): Promise<void> {
  const { state } = run.session
  // Its earlier commands count as ended too. No hook comes after one that was denied.
  state.shells = state.shells.filter((subagent) => subagent !== (run.call.subagent ?? ''))
  await observe(run, true)
}

/** Takes in what has changed since the last look. Unless it `isAgents`, it is somebody else's work. */
export async function observe(run: HookRun, isAgents: boolean): Promise<void> {
  const { session, home } = run
  const switches = readSwitches(home.root)
  const changed = listChangedSwitches(session.state.switches ?? switches, switches)
  session.state.switches = switches
  if (isAgents && changed.length > 0) {
    const names = changed.map((file) =>
      isWithin(file, home.root) ? relative(home.root, file) : file,
    )
    run.notices.push(`Concorde: the agent's command changed the hooks in ${listed(names)}.`)
  }
  for (const checkout of listWatched(run)) {
    const record = recordOf(session, checkout.root)
    const former = record.snapshot
    const now = await takeSnapshot(checkout.root, former)
    record.snapshot = now.snapshot
    if (isAgents && former) {
      const writes = await findShellWrites(
        checkout.root,
        former,
        now,
        readShellCommand(run.call.input),
      )
      await reviewWrites(run, checkout, former, writes)
    }
    updateCopies(session.folder, checkout.root, now.snapshot, former)
  }
}

/** In a large project, the hook before an edit does not look at every Spec. The next slower hook does. */
export async function reportMissedEdits(run: HookRun): Promise<void> {
  for (const checkout of listWatched(run).filter(({ project }) => hasMissedChange(project))) {
    const { edited, snapshot } = recordOf(run.session, checkout.root)
    // A stamp starts with the time of the change.
    const recent = Object.entries(edited).flatMap(([path, stamp]) =>
      Number.parseFloat(stamp) > (snapshot?.taken_at ?? 0) && !isMetadata(path) ? { path } : [],
    )
    await checkout.levels()
    const paths = (await judgeWrites(checkout, recent)).map(({ path }) => path)
    if (paths.length === 0) continue
    const message = `the agent edited ${listed(paths)}, which a changed Spec puts outside the focus`
    run.notices.push(oneLine(`Concorde: ${message}.`))
  }
}

/** The worktrees in which the session began, is now, or has worked. */
export function listWatched(run: HookRun): Checkout[] {
  const { home, current, session } = run
  const folders = Object.keys(session.state.worktrees)
  const projects = folders.flatMap((folder) => findWorktreeOf(home.project, folder) ?? [])
  return [...new Set([home, current, ...projects.map((project) => run.checkoutOf(project))])]
}

async function reviewWrites(run: HookRun, checkout: Checkout, former: Snapshot, all: ShellWrite[]) {
  if (all.length === 0) return
  const others = new Set(listOthersEdits(checkout.project, run.session).map((edit) => edit.join()))
  const writes = all.filter(({ path, after }) => !others.has([path, after.stamp].join()))
  await reportOutside(run, checkout, writes)
  const changes = await readChanges(run, checkout, former, writes)
  for (const { path, before, after } of changes.filter(({ path }) => isMetadata(path))) {
    await checkout.specs()
    const added = subtractClaims(readClaims(after) ?? [], readClaims(before) ?? [])
    const paths = added.flatMap((claim) => (claim.kind === 'document' ? [] : claim.path))
    if (paths.length === 0 || !checkout.focus) continue
    run.notices.push(oneLine(`Concorde: the agent's command bound ${listed(paths)} in ${path}.`))
  }
  await reviewChanges(run, checkout, changes)
}

async function reportOutside(run: HookRun, checkout: Checkout, writes: ShellWrite[]) {
  const { outside } = recordOf(run.session, checkout.root)
  const fresh = writes.filter(({ path, after, isRestored }) => {
    const earlier = outside[path]
    const isUndone = earlier && (earlier.before ? isSameVersion(earlier.before, after) : isRestored)
    if (isUndone) delete outside[path]
    return !isUndone && !RECORDS.some((record) => isWithin(path, record))
  })
  const objections = await judgeWrites(checkout, fresh)
  if (objections.length === 0) return
  const paths = new Set(objections.map(({ path }) => path))
  for (const { path, before, after } of fresh.filter(({ path }) => paths.has(path))) {
    outside[path] = { before: outside[path] ? outside[path].before : before, after }
  }
  run.context.push(formatShellWrites(objections))
  run.notices.push(
    oneLine(`Concorde: the agent's command wrote outside the focus: ${listed([...paths])}`),
  )
}

async function readChanges(
  run: HookRun,
  { root }: Checkout,
  { head }: Snapshot,
  writes: ShellWrite[],
) {
  const sources = writes.filter(({ path }) => isSource(path)).slice(0, MOST_SOURCES)
  const blobs = head
    ? await readBlobs(
        root,
        sources.map(({ path }) => `${head}:${path}`),
      )
    : []
  return sources.flatMap(({ path, before: version }, index): TextChange | [] => {
    const file = join(root, path)
    const before = version ? readCopy(run.session.folder, 'seen', file) : blobs[index]
    const after = readSourceFile(file)
    if (!after || (version && !before)) return []
    return { path, before: decodeSource(before), after: decodeSource(after) }
  })
}
