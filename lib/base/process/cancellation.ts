import { Refusal } from '../errors/refusal.ts'

export const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const

/**
 * Turns Ctrl-C and its kin into an abort whose reason is the signal's name. The process lives on,
 * so that it can end its children, keep their work and leave a result.
 */
export function cancellation(): AbortSignal {
  const controller = new AbortController()
  // Each command that runs in this process listens, and past ten Node would warn of a leak.
  process.setMaxListeners(0)
  for (const name of STOP_SIGNALS) {
    process.on(name, () => controller.abort(name))
  }
  return controller.signal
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
