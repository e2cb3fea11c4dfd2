import type { Network } from '#schemas/network'
import type { Environment } from '../../base/process/environment.ts'
import type { Project } from '../../base/project/project.ts'
import type { Launch, ProgramEnd } from './launch.ts'
import type { Mount } from './mounts.ts'
import type { SandboxPaths } from './paths.ts'

/** What a confined program gets. Every path in it is written as if `paths` had no prefix. */
export interface Sandbox {
  mounts: Mount[]
  cwd: string
  /** The whole environment. */
  env: Environment
  /** With a list of hosts, the mounts must show the Node that runs Concorde. */
  network: Network
  /** Proxy variables that overrule the shell's, for the way to those hosts. */
  proxies?: Environment
  /** The user and group that the program sees itself as, where that can be set; by default, ours. */
  user?: number
  paths: SandboxPaths
}

/** One way to run a program in a `Sandbox`. Each has a folder in lib/kernel/confinement/. */
export interface Confinement {
  /** Refuses unless it can be used on this machine, for this project. */
  require(project?: Project): void | Promise<void>
  /** When this resolves, the program's processes have ended, and each writable mount has its changes. */
  run(sandbox: Sandbox, launch: Launch): Promise<ProgramEnd>
}
