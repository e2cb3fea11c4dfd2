import { join } from 'node:path'
import type { Checkout } from './boundary/checkout.ts'
import { judgeWrites } from './boundary/judge.ts'
import { listStandingImports } from './findings/imports.ts'
import { listLostTests } from './findings/tests.ts'
import type { HookRun } from './hook-run.ts'
import { recordOf, type Session } from './session/session.ts'
import { isSameVersion, readVersion } from './session/snapshot.ts'
import { listWatched, observe, reportMissedEdits } from './shell-events.ts'
import { describeObjection, formatList, formatStop } from './text.ts'

/** Sends the agent back once for each finding, and never twice in a row. What it leaves is shown to the user. */
export async function beforeStop(run: HookRun): Promise<void> {
  const { state } = run.session
  await reportMissedEdits(run)
  // Some agents call no hook after a command that failed.
  await observe(run, state.shells.length > 0)
  state.shells = []
  run.context.length = 0

  const findings = []
  for (const checkout of listWatched(run)) {
    findings.push(...(await listStanding(run.session, checkout)))
  }
  const texts = findings.map(({ text }) => text)
  const hasNews = findings.some(({ key }) => !state.told.includes(key))
  const wasSentBack = state.was_sent_back
  state.told = findings.map(({ key }) => key)
  run.call.mustStop ||= wasSentBack
  state.was_sent_back = hasNews && !run.call.mustStop
  if (state.was_sent_back) run.refusal = formatStop(texts)
  else if (texts.length > 0 && (hasNews || (wasSentBack && !run.showsRefusals))) {
    run.notices.push(`Concorde: the agent stopped, and left these:\n${formatList(texts)}`)
  }
}

async function listStanding(session: Session, checkout: Checkout) {
  const { root } = checkout
  const record = recordOf(session, root)
  const written = Object.entries(record.outside).flatMap(([path, { after }]) =>
    isSameVersion(after, readVersion(join(root, path), after)) ? { path } : [],
  )
  const outside = (await judgeWrites(checkout, written)).map((objection) => ({
    key: objection.path,
    text: `${describeObjection(objection)}, and a shell command changed it`,
  }))
  const imports = await listStandingImports(session, checkout)
  const tests = await listLostTests(checkout, record)
  return [
    ...tests.map((text) => ({ key: text, text })),
    ...imports.map(({ key, path, text }) => ({ key: `${path} ${key}`, text })),
    ...outside,
  ]
}
