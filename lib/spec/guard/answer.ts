/** Answers one call of a hook. It never fails, because a failure would block some agents. */
import { asRefusal, Refusal } from '../../base/errors/refusal.ts'
import { isObject, jsonOrUndefined } from '../../base/json/json.ts'
import type { GuardEvent, GuardedAgent } from '../../base/programs/agent-hooks.ts'
import { hasHooks } from '../../base/programs/has-hooks.ts'
import { mapFormerIds } from '../../base/project/former-ids.ts'
import { withoutControlCodes } from '../../base/terminal/printable.ts'
import { listed } from '../../base/text/text.ts'
import { ADAPTERS, formatAnswer, identifyAgent } from './agents/adapters.ts'
import type { Adapter, GuardAnswer, Payload } from './agents/call.ts'
import { findHome } from './boundary/locate.ts'
import { afterEdit, beforeEdit } from './edit-events.ts'
import { HookRun } from './hook-run.ts'
import { recordOf, removeOldSessions, withSession } from './session/session.ts'
import { describeFault, describeFocus } from './text.ts'

const HANDLERS: Record<GuardEvent, (run: HookRun) => Promise<void>> = {
  start,
  prompt,
  'before-edit': beforeEdit,
  'after-edit': endEdit,
  // These load on use, since the agent waits for the hooks around each edit.
  'before-shell': async (run) => (await import('./shell-events.ts')).beforeShell(run),
  'after-shell': async (run) => (await import('./shell-events.ts')).afterShell(run),
  stop: async (run) => (await import('./stop-event.ts')).beforeStop(run),
}

/** At the others, a hook can only refuse. */
const TAKES_CONTEXT: GuardEvent[] = ['start', 'prompt', 'after-edit', 'after-shell']

const LONGEST_NOTICE = 600

export interface HookRequest {
  agent: GuardedAgent
  event: GuardEvent
  /** The agent's JSON. */
  text: string
  /** The session's worktree, if the command line names it. */
  root?: string
}

export async function answerHook(request: HookRequest): Promise<string> {
  const parsed = jsonOrUndefined(request.text.replace(/^\uFEFF/, ''))
  const payload = isObject(parsed) ? parsed : undefined
  const agent = identifyAgent(request.agent, payload ?? {})
  const answer = await decide(agent, request, payload).catch((error): GuardAnswer => {
    const notice = `Concorde's guard failed, and let the agent go on: ${describeFault(asRefusal(error))}`
    // A notice that becomes a message would start the agent again at every stop.
    if (!ADAPTERS[agent].showsNoticesAt) return { notice }
    return TAKES_CONTEXT.includes(request.event) ? { context: `Tell the user: ${notice}` } : {}
  })
  return formatAnswer(agent, request.event, payload ?? {}, answer)
}

async function decide(agent: GuardedAgent, request: HookRequest, payload: Payload | undefined) {
  if (!payload) {
    throw new Refusal({
      code: 'invalid_input',
      detail: 'its input is not a JSON object',
      remedy: "Let the agent's hook call this command. See: concorde help guard",
    })
  }
  const { event, root } = request
  const adapter = ADAPTERS[agent]
  const call = adapter.read(payload)
  const home = findHome({ ...call, home: root ?? call.home })
  if (!home || (agent !== request.agent && hasHooks(home.root, agent))) return {}
  const { value: answer, fault } = await withSession(home, call.session, async (session) => {
    const run = new HookRun(call, session, home)
    run.showsRefusals = adapter.showsNoticesAt !== undefined
    await HANDLERS[event](run)
    const hears = TAKES_CONTEXT.includes(event) && !adapter.dropsContextAt?.includes(event)
    showFocusChanges(run, event)
    if (hears) await briefOnFocus(run, event)
    await announceFault(run, hears)
    return collectAnswer(run, adapter, event)
  })
  if (!fault) return answer
  const notice = `Concorde's guard cannot keep its record, so it only refuses edits: ${describeFault(fault)}`
  // Without a record, the agent would be sent back for the same finding at every stop.
  return event === 'stop' ? {} : { ...answer, notice }
}

/** It runs again after a resume and after a compaction, and then keeps what it knows. */
async function start(run: HookRun): Promise<void> {
  removeOldSessions(run.home.project, run.session)
  await run.home.specs()
  await prompt(run)
}

async function prompt(run: HookRun): Promise<void> {
  const { listWatched, observe } = await import('./shell-events.ts')
  run.session.state.shells = []
  await observe(run, false)
  // Storing the boundary now keeps the first edit of the turn fast.
  for (const checkout of listWatched(run)) if (checkout.focus) await checkout.levels()
}

async function endEdit(run: HookRun): Promise<void> {
  await afterEdit(run)
  // Its last command was denied or has failed, and no hook came after it.
  if (run.session.state.shells.includes(run.call.subagent ?? '')) await HANDLERS['after-shell'](run)
}

/** Every hook looks, so that a change is laid to the agent only if it came during one of its commands. */
function showFocusChanges(run: HookRun, event: GuardEvent): void {
  for (const { root, focus, borrowsFocus } of new Set([run.current, ...run.checkouts])) {
    const record = recordOf(run.session, root)
    const [former, now] = [record.focus, describeFocus(focus)]
    record.focus = now
    if (former === undefined || former === now || borrowsFocus) continue
    const change = now ? `set the focus to ${now}` : 'ended the focus'
    const plain = now ? `the focus is now ${now}` : 'the focus has ended'
    const words = event === 'after-shell' ? `the agent's command ${change}` : plain
    run.notices.push(`Concorde: ${words}.`.slice(0, LONGEST_NOTICE))
  }
}

async function briefOnFocus(run: HookRun, event: GuardEvent): Promise<void> {
  const { state } = run.session
  const checkout = run.current
  const [former, now] = [state.focus, describeFocus(checkout.focus)]
  state.focus = now
  if (former === now && event !== 'start') return
  if (former && !now) run.context.push('Concorde: the focus has ended, so no edit is refused.')
  if ((await checkout.listModules()).length === 0) return
  const { writeBriefing } = await import('./briefing.ts')
  run.context.unshift(await writeBriefing(checkout))
}

/** Each fault is announced once, when a hook first has reason to read the Specs. */
async function announceFault(run: HookRun, agentHears: boolean): Promise<void> {
  const checkout = run.checkouts.findLast(({ hasReadSpecs }) => hasReadSpecs)
  if (!checkout) return
  const [fault] = (await checkout.specs()).faults
  const known = await checkout.listModules()
  const unknown = checkout.focus?.modules.filter((id) => !known.includes(id)) ?? []
  const records = unknown.length > 0 ? (await checkout.soundSpecs())?.registry.value.modules : []
  const gone = unknown.filter((id) => !mapFormerIds(records ?? []).has(id))
  const effect = known.length === 0 ? ', so no edit is refused' : ''
  const message =
    gone.length > 0
      ? `the Specs no longer have ${listed(gone)}${effect}. Set the focus again with: concorde focus PATH`
      : fault && fault.code !== 'not_initialized'
        ? `a Spec is broken, and no import is checked until it is mended. ${describeFault(fault)}`
        : undefined
  const { state } = run.session
  if (message && message !== state.fault) {
    run.notices.push(`Concorde: ${message}`)
    if (agentHears) run.context.push(`Concorde: ${message}`)
  }
  state.fault = message
}

function collectAnswer(run: HookRun, { showsNoticesAt }: Adapter, event: GuardEvent): GuardAnswer {
  const { state } = run.session
  const notices = [...state.unshown, ...run.notices]
  // There a notice starts the agent again, so it waits if the agent must stop.
  const mayShow = !showsNoticesAt || (showsNoticesAt.includes(event) && !run.call.mustStop)
  state.unshown = mayShow ? [] : [...new Set(notices)].slice(-10)
  const context = TAKES_CONTEXT.includes(event) ? run.context : []
  const clean = (text = '') => withoutControlCodes(text) || undefined
  return {
    refusal: clean(run.refusal),
    context: clean(context.join('\n\n')),
    notice: clean(mayShow ? notices.join('\n') : ''),
  }
}
