/** Everything that runs code confined goes through here: workers, `sandbox`, checks and Git hooks. */
import { type ConfinementName, chosenConfinement } from '../../base/programs/confinement.ts'
import type { Project } from '../../base/project/project.ts'
import type { Launch, ProgramEnd } from '../sandbox/launch.ts'
import type { Confinement, Sandbox } from '../sandbox/sandbox.ts'
import { bubblewrap } from './bubblewrap/bubblewrap.ts'

const CONFINEMENTS: Record<ConfinementName, () => Promise<Confinement>> = {
  bubblewrap: async () => bubblewrap,
  copy: async () => (await import('./copy/copy.ts')).copy,
  seatbelt: async () => (await import('./seatbelt/seatbelt.ts')).seatbelt,
}

/** Refuses unless the chosen confinement can be used. Call it before the first side effect. */
export async function requireConfinement(project?: Project): Promise<Confinement> {
  const confinement = await CONFINEMENTS[chosenConfinement().name]()
  await confinement.require(project)
  return confinement
}

/** Runs a program confined. When this resolves, its processes have ended and its streams are closed. */
export async function runSandboxed(sandbox: Sandbox, launch: Launch): Promise<ProgramEnd> {
  try {
    const confinement = await requireConfinement(sandbox.paths.project)
    return await confinement.run(sandbox, launch)
  } finally {
    await launch.streams.close()
  }
}
