import { existsSync, mkdirSync, readdirSync } from 'node:fs'
import { homedir } from 'node:os'
import { join, resolve } from 'node:path'
import { isFile } from '../../base/files/files.ts'
import { foldersAbove, parentOf } from '../../base/files/paths.ts'
import type { Scratch } from '../../base/files/scratch.ts'
import { listTrackedAndUntrackedFiles } from '../../base/git/list-files.ts'
import { inherited } from '../../base/process/environment.ts'
import type { Check } from '../../base/project/checks-files.ts'
import { FRAMEWORK } from '../../base/project/file-names.ts'
import type { Project } from '../../base/project/project.ts'
import { findTop } from '../../base/project/subfolder.ts'
import { identityMounts } from '../machine/identity.ts'
import { layOutSystem, planSystemMounts } from '../machine/system-mounts.ts'
import { listTrackedFixtures } from '../runtime/fixtures.ts'
import { primaryCheckoutLinks, runtimeMounts } from '../runtime/mounts.ts'
import { RuntimeFinder, type RuntimePath } from '../runtime/paths.ts'
import { readRuntimeSettings } from '../runtime/settings.ts'
import { type Mount, writable } from '../sandbox/mounts.ts'
import type { Sandbox } from '../sandbox/sandbox.ts'
import { mountGitFile, OWN_FOLDER, SYSTEM_GIT_SETTINGS } from './git-folder.ts'
import { resolveNamedPaths } from './named-paths.ts'
import { copyScratchPaths } from './throwaway.ts'

const SCRATCH_VARIABLES = ['TMPDIR', 'TMP', 'TEMP', 'CONCORDE_CHECK_TMPDIR']

/** Java ignores TMPDIR. It announces JAVA_TOOL_OPTIONS on stderr, so only these programs get that. */
const JAVA_BUILD_TOOL = /(?:^|[\s/])(?:mvn|gradle)w?(?:\s|$)/

/** The runtime paths of all the project's folders. The same for every check, so found once. */
export async function findRuntime(
  project: Project,
  listed?: Promise<string[]>,
): Promise<RuntimePath[]> {
  const finder = new RuntimeFinder(
    project,
    readRuntimeSettings(project.root).runtime,
    await listTrackedFixtures(project.root, project.primary),
  )
  const files = await (listed ?? listTrackedAndUntrackedFiles(project.root))
  const parents = new Set([...files, ...finder.exact.map(({ path }) => path)].map(parentOf))
  const folders = new Set(['', ...parents, ...[...parents].flatMap(foldersAbove)])
  const search = () => [...folders].flatMap((folder) => finder.in(folder))
  const found = search()
  return outermost((await finder.learnNewFixtures(found)) ? search() : found)
}

/** The machine as a worker sees it, with an empty home folder, and what the check names besides. */
export function checkSandbox(
  project: Project,
  check: Pick<Check, 'argv' | 'env' | 'network' | 'scratch' | 'read' | 'pass_env'>,
  runtime: RuntimePath[],
  scratch: Scratch,
  /** The mounts that show the worktree and its Git folder. */
  { mounts: worktree, paths }: Pick<Sandbox, 'mounts' | 'paths'>,
): Sandbox {
  const { root } = project
  const own = scratch.folder('check')
  const folderIn = (name: string) => {
    mkdirSync(join(own, name))
    return join(OWN_FOLDER, name)
  }
  const temporary = folderIn('tmp')
  // At its usual path, so that programs find their caches and `~` means what it does outside.
  const home = resolve(homedir()) === '/' ? '/home/concorde' : resolve(homedir())
  const sharesNetwork = check.network === true
  const read = resolveNamedPaths(project, check).outside
  const system = planSystemMounts(project, { network: check.network, read, runtime, home })
  const env = {
    ...system.env,
    ...inherited(['LANG']),
    ...Object.fromEntries(SCRATCH_VARIABLES.map((name) => [name, temporary])),
    HOME: home,
    XDG_CACHE_HOME: folderIn('cache'),
    npm_config_cache: folderIn('npm'),
    CONCORDE_CHECK_REPORT_DIR: folderIn('reports'),
    GIT_CONFIG_SYSTEM: SYSTEM_GIT_SETTINGS,
    PYTHONDONTWRITEBYTECODE: '1',
    ...(check.argv.some((word) => JAVA_BUILD_TOOL.test(word)) && {
      JAVA_TOOL_OPTIONS: `-Djava.io.tmpdir="${temporary}"`,
    }),
    ...inherited(check.pass_env),
    ...check.env,
  }

  const throwaway = copyScratchPaths(check.scratch, runtime, scratch)
  const unwritten = runtime.filter(({ path }) => !throwaway.some((copy) => copy.path === path))
  const [user, group] = [process.getuid?.() ?? 0, process.getgid?.() ?? 0]
  const mounts = [
    ...identityMounts(scratch, { user, group, home, sharesNetwork }),
    writable(scratch.folder('tmp'), '/tmp'),
    writable(scratch.folder('home'), home),
    ...layOutSystem(system, scratch).filter(({ kind, at }) => kind !== 'empty' || at !== home),
    ...worktree,
    ...fromPrimary(project, runtime),
    ...runtimeMounts(project, unwritten, scratch),
    ...throwaway.map(({ path, copy }) => writable(copy, join(root, path))),
    writable(own, OWN_FOLDER),
  ]
  return {
    mounts,
    cwd: root,
    env,
    network: check.network,
    paths,
  }
}

export function outermost(points: RuntimePath[]): RuntimePath[] {
  const paths = new Set(points.map(({ path }) => `${path}/`))
  return points.filter(({ path }) => !foldersAbove(path).some((folder) => paths.has(folder)))
}

/** What a linked worktree needs of the primary checkout. */
function fromPrimary(project: Project, runtime: RuntimePath[]): Mount[] {
  const { root, primary } = project
  if (root === primary) return []
  const names = [...readdirSync(root), ...runtime.map(({ path }) => path.replace(/\/.*/, ''))]
  // Where the Git folder lies elsewhere, Concorde's launcher knows the primary checkout by its `.git` file.
  const needed = [join(primary, FRAMEWORK)]
    .filter(existsSync)
    .concat([join(findTop(primary), '.git')].filter(isFile))
  return [...primaryCheckoutLinks(project, names), ...needed.map(mountGitFile)]
}
