import { setMaxListeners } from 'node:events'
import { Refusal } from '../errors/refusal.ts'

export const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const

const SIGNAL_DELAY_MS = 250

/**
 * Turns Ctrl-C, SIGTERM and SIGHUP into an abort whose reason is the signal's name. The process
 * lives on, so that it can end its children, keep their work and leave a result. Commands get the
 * outcome as `context.signal`, and do not call this themselves.
 */
export function trapStopSignals(): AbortController {
  const controller = new AbortController()
  // Every running check and worker listens, and past ten Node would warn of a leak.
  setMaxListeners(0, controller.signal)
  for (const name of STOP_SIGNALS) process.on(name, () => controller.abort(name))
  return controller
}

/**
 * For work that saves what would otherwise be lost. Ctrl-C also reaches the programs that `work`
 * starts, so if it fails after a stop signal, it is run again.
 */
export async function repeatIfInterrupted<Value>(work: () => Promise<Value>): Promise<Value> {
  let wasInterrupted = false
  const onSignal = () => {
    wasInterrupted = true
  }
  for (const name of STOP_SIGNALS) process.on(name, onSignal)
  try {
    return await work()
  } catch (error) {
    // On a busy machine, Node may hear of the program's end before it hears the signal that ended it.
    if (!wasInterrupted) await new Promise((resolve) => setTimeout(resolve, SIGNAL_DELAY_MS))
    if (wasInterrupted) return await repeatIfInterrupted(work)
    throw error
  } finally {
    for (const name of STOP_SIGNALS) process.off(name, onSignal)
  }
}

export function cancelled(signal: AbortSignal): Refusal {
  return new Refusal({
    code: 'cancelled',
    reason: 'environment',
    explanation: 'the work was stopped from outside',
    detail: `stopped by ${signal.reason ?? 'a signal'}`,
    remedy: 'Run the command again.',
  })
}
