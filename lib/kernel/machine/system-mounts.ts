import { homedir } from 'node:os'
import { basename, delimiter, dirname, resolve } from 'node:path'
import type { Network } from '#schemas/network'
import { realPathIfPresent } from '../../base/files/files.ts'
import { isWithin } from '../../base/files/paths.ts'
import type { Scratch } from '../../base/files/scratch.ts'
import { listOtherWorktrees } from '../../base/git/worktrees.ts'
import { type Environment, inherited } from '../../base/process/environment.ts'
import { findNode, searchPath } from '../../base/process/search-path.ts'
import type { Project } from '../../base/project/project.ts'
import type { RuntimePath } from '../runtime/paths.ts'
import { listWorkspaceFiles } from '../runtime/workspace-files.ts'
import { type Mount, readOnly } from '../sandbox/mounts.ts'
import { CERTIFICATE_VARIABLES, NETWORK_VARIABLES } from '../sandbox/network.ts'
import { addPackageCaches } from './caches/all.ts'
import { addRuntimeNeeds } from './caches/runtime.ts'
import { Needs, type Site } from './needs/needs.ts'
import { placeNeeds } from './placement.ts'
import { coverSettingsFiles } from './settings-files.ts'
import { addSystem, ETC_FOR_NETWORK, LINKED_PROGRAMS, SYSTEM } from './system.ts'
import { addProgramFolder, followProgram, followPrograms } from './toolchains.ts'
import { addVersionManagerOf } from './version-managers.ts'

export interface SystemMountsRequest {
  network: Network
  /** Whether tools should not even try to download. By default, when there is no network. */
  offline?: boolean
  /** Further absolute paths to show read-only. */
  read: string[]
  runtime: RuntimePath[]
  /** The sandbox's home folder. */
  home: string
}

export interface SystemPlan {
  mounts: Mount[]
  /** The text of each file that only the sandbox has, by its path there. */
  files: Map<string, string>
  env: Environment
}

/** Under WSL, PATH has Windows' folders. They are slow to read, and their programs cannot run in a sandbox. */
const WINDOWS_DRIVE = /^\/mnt\/[a-z]\//

/** What a view shows of the machine around the project: the system, the toolchains and their caches. */
export function planSystemMounts(project: Project, request: SystemMountsRequest): SystemPlan {
  const checkouts = [project.root, project.gitFolder, ...listOtherWorktrees(project)]
  const home = realPathIfPresent(homedir())
  const hidden = home && home !== '/' ? [...checkouts, home] : checkouts
  const system = SYSTEM.flatMap((path) => realPathIfPresent(path) ?? [])
  // No toolchain may expose the home folder, the project, or a folder that contains either.
  const needs = new Needs(
    (path) =>
      !isInAny(path, checkouts) &&
      ![...hidden, '/tmp', '/run'].some((place) => isWithin(place, path)),
    (path) => isInAny(path, system) && !isInAny(path, hidden),
  )
  const { offline = request.network === false } = request
  const site: Site = { home: request.home, root: project.root, offline }

  addSystem(needs)
  const path = [...new Set(searchPath().flatMap((folder) => realPathIfPresent(folder) ?? []))]
  for (const folder of path.filter((each) => needs.mayShow(each))) {
    if (process.env.WSL_DISTRO_NAME && WINDOWS_DRIVE.test(folder)) continue
    if (addVersionManagerOf(needs, folder, site)) continue
    if (!needs.isInSystem(folder)) addProgramFolder(needs, folder)
    else if (isWithin(folder, '/usr/local')) followPrograms(needs, folder)
  }
  for (const name of LINKED_PROGRAMS) followProgram(needs, `/usr/bin/${name}`)
  // The forwarder to Concorde's proxy runs on it.
  if (Array.isArray(request.network)) followProgram(needs, findNode())
  addPackageCaches(needs, site)
  for (const each of request.runtime) addRuntimeNeeds(needs, site, each)
  // An agent's own installation comes as the folders that it needs.
  for (const each of request.read)
    if (basename(each) === 'bin') needs.installations.add(dirname(each))
  for (const installation of needs.installations) coverSettingsFiles(needs, installation)

  const certificates = Object.values(inherited(CERTIFICATE_VARIABLES)).map((file) => resolve(file))
  const named = [
    ...(request.network ? certificates : []),
    ...(request.network === true ? ETC_FOR_NETWORK : []),
    ...request.read,
    ...listWorkspaceFiles(project),
  ]
  const placed = placeNeeds(needs, named)
  const mounts = placed.mounts.filter(({ at }) => !isWithin(at, project.root))

  // A project in /usr/src, say, would show through the mount of /usr.
  const shown = mounts.map(({ at }) => at)
  const showing = hidden.filter((place) => isInAny(dirname(place), shown))
  const masks = showing
    .filter((place) => !isInAny(place, [project.root]) && !isInAny(dirname(place), showing))
    .map((at): Mount => ({ kind: 'empty', at }))
  const env = {
    PATH: path.join(delimiter),
    ...needs.env,
    ...inherited(request.network ? CERTIFICATE_VARIABLES : []),
    ...inherited(request.network === true ? NETWORK_VARIABLES : []),
  }
  return { mounts: [...mounts, ...masks], files: placed.files, env }
}

/** All mounts of a plan, with its files written to `scratch`. */
export function layOutSystem({ mounts, files }: SystemPlan, scratch: Scratch): Mount[] {
  const written = [...files].map(([at, text], index) =>
    readOnly(scratch.file(`settings-${index}`, text), at),
  )
  return [...mounts, ...written]
}

function isInAny(path: string, folders: string[]): boolean {
  return folders.some((folder) => isWithin(path, folder))
}
