/** No sandbox at all: a private copy of the files, a private home and a cleared environment. */
import { inherited } from '../../../base/process/environment.ts'
import { NETWORK_VARIABLES } from '../../sandbox/network.ts'
import type { Confinement } from '../../sandbox/sandbox.ts'
import { runInPrivateFolder } from '../private-folder/run.ts'
import { requireUsersChoice } from './users-choice.ts'

export const copy: Confinement = {
  require: requireUsersChoice,
  run(sandbox, launch) {
    // No proxy of Concorde's stands between the program and the user's own.
    const env = {
      ...inherited(sandbox.network ? NETWORK_VARIABLES : []),
      ...sandbox.proxies,
      ...sandbox.env,
    }
    return runInPrivateFolder({ ...sandbox, env }, launch)
  },
}
