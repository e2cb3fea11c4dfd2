import { readdirSync } from 'node:fs'
import { relative } from 'node:path'
import type { Grant } from '#schemas/grant'
import type { Network } from '#schemas/network'
import { findSharedListings } from '../../base/cache/listings.ts'
import { Refusal } from '../../base/errors/refusal.ts'
import { futureRealPath, realPathIfPresent } from '../../base/files/files.ts'
import { isWithin, withoutSlash } from '../../base/files/paths.ts'
import type { Scratch } from '../../base/files/scratch.ts'
import { listIgnoredInRepositories, readTrackedModes } from '../../base/git/list-files.ts'
import { LINK_MODE } from '../../base/git/objects.ts'
import { listWorktreeTops } from '../../base/git/worktrees.ts'
import { Levels, RANK } from '../../base/ownership/levels.ts'
import type { Environment } from '../../base/process/environment.ts'
import { SANDBOX_USER } from '../../base/programs/bubblewrap.ts'
import { WORKERS_FILE } from '../../base/project/file-names.ts'
import type { Project } from '../../base/project/project.ts'
import { identityMounts } from '../../kernel/machine/identity.ts'
import {
  layOutSystem,
  planSystemMounts,
  type SystemPlan,
} from '../../kernel/machine/system-mounts.ts'
import { listTrackedFixtures } from '../../kernel/runtime/fixtures.ts'
import { copyGenerated, type GeneratedFile } from '../../kernel/runtime/generated.ts'
import { findIgnored } from '../../kernel/runtime/ignored.ts'
import { primaryCheckoutLinks, runtimeMounts } from '../../kernel/runtime/mounts.ts'
import { RuntimeFinder, type RuntimePath } from '../../kernel/runtime/paths.ts'
import { readRuntimeSettings } from '../../kernel/runtime/settings.ts'
import type { Mount } from '../../kernel/sandbox/mounts.ts'
import { SandboxPaths } from '../../kernel/sandbox/paths.ts'
import type { Sandbox } from '../../kernel/sandbox/sandbox.ts'
import { selectReadableGenerated } from './generated.ts'
import { watchRealWorktree } from './real-worktree.ts'
import { allFolders, type Folder, scanWorktree } from './scan.ts'
import { buildStage, type Stage } from './stage.ts'

export const HOME = '/home/concorde'

export interface Access {
  network: Network
  /** Proxy variables that overrule the shell's. */
  proxies?: Environment
  /** True if only the program itself has that network, and not the tools that it runs. */
  offline?: boolean
  /** Absolute paths to show read-only besides the grant, inside the project or outside it. */
  read: string[]
  /** Paths of the project that the view lacks, whatever the grant says. */
  hidden?: string[]
  env: Environment
}

/** What a program under a grant would see. Making one writes nothing. */
export interface ViewPlan {
  project: Project
  grant: Grant
  levels: Levels
  rootFolder: Folder
  runtime: RuntimePath[]
  generated: GeneratedFile[]
  /** The `node_modules` and `.venv` folders that are project files. */
  fixtures: Set<string>
  system: SystemPlan
  env: Environment
  network: Network
  proxies?: Environment
}

export interface View extends ViewPlan {
  stage: Stage
  sandbox: Sandbox
  /** What has changed in the real worktree since, if the confinement lets a program reach that. */
  listRealChanges(): string[]
}

/** The grant may be a promise, so that Git's queries run while it is computed. */
export async function planView(
  project: Project,
  pendingGrant: Grant | Promise<Grant>,
  access: Access,
): Promise<ViewPlan> {
  const { root } = project
  const [grant, { ignored, generated: allGenerated }, fixtures] = await Promise.all([
    pendingGrant,
    findIgnored(project),
    listTrackedFixtures(root, project.primary),
  ])
  const levels = new Levels(grant)
  const readInProject = access.read
    .flatMap((path) => realPathIfPresent(path) ?? [])
    .filter((path) => path !== root && isWithin(path, root))
    .map((path) => relative(root, path))
    .filter((path) => RANK[levels.of(path)] < RANK.ro)
  const finder = new RuntimeFinder(
    project,
    readRuntimeSettings(root).runtime,
    fixtures,
    readInProject,
  )
  const generated = (await selectReadableGenerated(root, levels, allGenerated)).filter(
    ({ path }) => !finder.exact.some((each) => isWithin(path, each.path)),
  )
  const scanRequest = {
    root,
    entries: grant.entries,
    levels,
    ignored: new Set([...ignored, ...nestedWorktrees(project)]),
    hidden: access.hidden,
    runtime: finder,
    generated,
    listKnown: await findSharedListings(root),
  }
  let rootFolder = scanWorktree(scanRequest)
  const scanned = allFolders(rootFolder)
  const repositories = scanned.flatMap(({ path, isRepository }) => (isRepository ? path : []))
  const ignoredBelow = await listIgnoredInRepositories(root, repositories)
  for (const path of ignoredBelow) scanRequest.ignored.add(path)
  const hasNewFixtures = await finder.learnNewFixtures(scanned.flatMap(({ runtime }) => runtime))
  if (hasNewFixtures || ignoredBelow.length > 0) rootFolder = scanWorktree(scanRequest)
  const folders = allFolders(rootFolder)
  const runtime = folders.flatMap((folder) => folder.runtime)
  refuseOverlap(grant, runtime, readInProject)
  await hideUntrackedLinks(root, folders)

  const isShown = (path: string) =>
    runtime.some(({ source }) => isWithin(futureRealPath(path), source))
  const read = access.read.filter((path) => !(isWithin(path, root) && isShown(path)))
  const system = planSystemMounts(project, {
    network: access.network,
    offline: access.offline,
    read,
    runtime,
    home: HOME,
  })
  const env = {
    ...system.env,
    HOME,
    TMPDIR: '/tmp',
    LANG: process.env.LANG ?? 'C.UTF-8',
    ...(access.network && access.proxies),
    ...access.env,
  }
  return {
    project,
    grant,
    levels,
    rootFolder,
    runtime,
    generated: folders.flatMap((folder) => folder.generated),
    fixtures,
    system,
    env,
    network: access.network,
    proxies: access.proxies,
  }
}

/** `isBrief` is for a program that may end so soon that the time to copy a large project would show. */
export function layOutView(plan: ViewPlan, scratch: Scratch, { isBrief = false } = {}): View {
  const { project, runtime, env, network, proxies } = plan
  const paths = new SandboxPaths(project, scratch)
  const listRealChanges = watchRealWorktree(project, runtime)
  const stage = buildStage(project.root, plan.rootFolder, scratch, isBrief)
  copyGenerated(plan.generated, stage.path)
  const borrows = runtime.some(({ isBorrowed }) => isBorrowed)
  const mounts: Mount[] = [
    ...identityMounts(scratch, {
      user: SANDBOX_USER,
      group: SANDBOX_USER,
      home: HOME,
      sharesNetwork: network === true,
    }),
    { kind: 'temporary', at: '/tmp' },
    { kind: 'temporary', at: HOME },
    ...layOutSystem(plan.system, scratch),
    ...(borrows ? primaryCheckoutLinks(project, readdirSync(stage.path)) : []),
    ...stage.mounts,
    ...runtimeMounts(project, runtime, scratch),
  ]
  return {
    ...plan,
    stage,
    listRealChanges,
    sandbox: { mounts, cwd: project.root, env, network, proxies, user: SANDBOX_USER, paths },
  }
}

/** Another worktree stays hidden even where it lies in a granted folder and Git does not ignore it. */
function nestedWorktrees(project: Project): string[] {
  return listWorktreeTops(project)
    .filter((worktree) => worktree !== project.root && isWithin(worktree, project.root))
    .map((worktree) => `${relative(project.root, worktree)}/`)
}

function refuseOverlap({ entries }: Grant, runtime: RuntimePath[], read: string[]): void {
  for (const entry of entries.filter(({ level }) => level === 'rw')) {
    const covering = runtime.find(({ path }) => isWithin(withoutSlash(entry.path), path))
    if (!covering) continue
    const code = 'runtime_path_overlap'
    const detail = `the read-only path ${covering.path} holds ${entry.path}, which the grant makes writable`
    if (read.includes(covering.path)) {
      throw new Refusal({ code, detail, remedy: 'Name a narrower path to read.' })
    }
    throw new Refusal({
      code,
      detail,
      remedy: 'Name a narrower path in "runtime", or bind the file to no Module.',
      location: { path: WORKERS_FILE },
    })
  }
}

/** An untracked link is the user's own, and its target could reveal a path that the grant hides. */
async function hideUntrackedLinks(root: string, folders: Folder[]): Promise<void> {
  const withLinks = folders.filter(({ links }) => links.length > 0)
  if (withLinks.length === 0) return
  const modes = await readTrackedModes(root)
  for (const folder of withLinks) {
    const tracked = folder.links.filter((path) => modes.get(path) === LINK_MODE)
    if (tracked.length < folder.links.length) folder.isMountable = false
    folder.links = tracked
  }
}
