/** Which confinement runs workers and checks. The implementations are in lib/kernel/confinement/. */

import type { ConfinementName } from '#schemas/confinement'
import { Refusal } from '../errors/refusal.ts'
import { didYouMean } from '../errors/suggest.ts'

export const CONFINEMENT_VARIABLE = 'CONCORDE_CONFINEMENT'

export const SANDBOX_UNAVAILABLE = 'sandbox_unavailable'

export type { ConfinementName }

export interface ConfinementFacts {
  name: ConfinementName
  /** Whether it can show a folder at another path, and read-only. If not, see `SandboxPaths`. */
  hasMounts: boolean
  /** Whether an agent can start a sandbox of its own for its shell. If not, it must not try. */
  allowsInnerSandbox: boolean
  /** Whether the system keeps a program from writing outside its sandbox. */
  stopsWrites: boolean
  /** What it does not stop, as a sentence. */
  gaps: string
}

const FACTS: Record<ConfinementName, Omit<ConfinementFacts, 'name'>> = {
  bubblewrap: {
    hasMounts: true,
    allowsInnerSandbox: true,
    stopsWrites: true,
    gaps: 'It does not limit memory or disk space, or what is sent to an allowed host.',
  },
  copy: {
    hasMounts: false,
    allowsInnerSandbox: false,
    stopsWrites: false,
    gaps: 'It does not stop a program from reading or changing any file of yours, or from using the network.',
  },
  seatbelt: {
    hasMounts: false,
    allowsInnerSandbox: false,
    stopsWrites: true,
    gaps: "It does not hide the names of files, or keep an agent's shell from the agent's login and hosts.",
  },
}

/** Only the user's environment chooses, and `copy` is never the default. */
export function chosenConfinement(): ConfinementFacts {
  const name =
    process.env[CONFINEMENT_VARIABLE] || (process.platform === 'darwin' ? 'seatbelt' : 'bubblewrap')
  if (isName(name)) return { name, ...FACTS[name] }
  const names = Object.keys(FACTS)
  throw new Refusal({
    code: 'confinement_invalid',
    reason: 'environment',
    detail: `${CONFINEMENT_VARIABLE} is ${JSON.stringify(name)}, which is not a confinement`,
    remedy: `${didYouMean(name, names)}Unset it, or set it to one of: ${names.join(', ')}.`,
  })
}

function isName(name: string): name is ConfinementName {
  return Object.hasOwn(FACTS, name)
}

/** The refusal for a confinement that cannot start. It also names the way out that always works. */
export function confinementUnavailable(detail: string, remedy: string): Refusal {
  return new Refusal({
    code: SANDBOX_UNAVAILABLE,
    reason: 'environment',
    explanation: 'Concorde never falls back to a weaker confinement by itself',
    detail,
    remedy: `${remedy} ${COPY_ADVICE}`,
  })
}

export const COPY_ADVICE = `Or, on a disposable machine such as a CI container, set ${CONFINEMENT_VARIABLE}=copy to work on a private copy with no sandbox. ${FACTS.copy.gaps}`
