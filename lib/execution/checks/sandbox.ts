import { existsSync, mkdirSync, readdirSync, statSync } from 'node:fs'
import { homedir } from 'node:os'
import { dirname, join } from 'node:path'
import { realPathIfPresent } from '../../base/files/files.ts'
import { foldersAbove, isWithin, parentOf } from '../../base/files/paths.ts'
import type { Scratch } from '../../base/files/scratch.ts'
import { listTrackedAndUntrackedFiles } from '../../base/git/list-files.ts'
import { listOtherWorktrees } from '../../base/git/worktrees.ts'
import { inherited } from '../../base/process/environment.ts'
import type { Check } from '../../base/project/checks-files.ts'
import { FRAMEWORK, WORKTREES } from '../../base/project/file-names.ts'
import type { Project } from '../../base/project/project.ts'
import { type Mount, readOnly, writable } from '../../kernel/bubblewrap/mounts.ts'
import { NETWORK_VARIABLES } from '../../kernel/bubblewrap/network.ts'
import type { Sandbox } from '../../kernel/bubblewrap/run.ts'
import { listTrackedFixtures } from '../../kernel/runtime/fixtures.ts'
import { primaryCheckoutLinks, runtimeMounts } from '../../kernel/runtime/mounts.ts'
import { RuntimeFinder, type RuntimePath } from '../../kernel/runtime/paths.ts'
import { readRuntimeSettings } from '../../kernel/runtime/settings.ts'
import { findCredentialStores } from './credentials.ts'
import { copyScratchPaths } from './throwaway.ts'

/** Where a check sees its own temporary files. It is short because a socket's path holds 108 bytes. */
export const OWN_FOLDER = '/dev/shm/check'

const SCRATCH_VARIABLES = ['TMPDIR', 'TMP', 'TEMP', 'CONCORDE_CHECK_TMPDIR']

/** Java ignores TMPDIR. It announces JAVA_TOOL_OPTIONS on stderr, so only these programs get that. */
const JAVA_BUILD_TOOL = /(?:^|[\s/])(?:mvn|gradle)w?(?:\s|$)/

/** The runtime paths of all the project's folders. The same for every check, so found once. */
export async function findRuntime(project: Project): Promise<RuntimePath[]> {
  const finder = new RuntimeFinder(
    project,
    readRuntimeSettings(project.root).runtime,
    await listTrackedFixtures(project.root, project.primary),
  )
  const files = await listTrackedAndUntrackedFiles(project.root)
  const parents = new Set([...files, ...finder.exact.map(({ path }) => path)].map(parentOf))
  const folders = new Set(['', ...parents, ...[...parents].flatMap(foldersAbove)])
  const search = () => [...folders].flatMap((folder) => finder.in(folder))
  const found = search()
  return outermost((await finder.learnNewFixtures(found)) ? search() : found)
}

/** The machine, read-only, without credentials and other checkouts, and with a scratch folder. */
export function checkSandbox(
  project: Project,
  check: Pick<Check, 'argv' | 'env' | 'network' | 'scratch'>,
  runtime: RuntimePath[],
  scratch: Scratch,
  /** The mounts that replace the worktree. */
  worktree: Mount[],
): Sandbox {
  const { root } = project
  const own = scratch.folder('check')
  const folderIn = (name: string) => {
    mkdirSync(join(own, name))
    return join(OWN_FOLDER, name)
  }
  const temporary = folderIn('tmp')
  const env = {
    ...inherited(['PATH', 'LANG', ...(check.network ? NETWORK_VARIABLES : [])]),
    ...Object.fromEntries(SCRATCH_VARIABLES.map((name) => [name, temporary])),
    HOME: homedir(),
    XDG_CACHE_HOME: folderIn('cache'),
    npm_config_cache: folderIn('npm'),
    CONCORDE_CHECK_REPORT_DIR: folderIn('reports'),
    PYTHONDONTWRITEBYTECODE: '1',
    ...(check.argv.some((word) => JAVA_BUILD_TOOL.test(word)) && {
      JAVA_TOOL_OPTIONS: `-Djava.io.tmpdir="${temporary}"`,
    }),
    ...check.env,
  }

  const throwaway = copyScratchPaths(check.scratch, runtime, scratch)
  const unwritten = runtime.filter(({ path }) => !throwaway.some((copy) => copy.path === path))
  const mounts = [
    readOnly('/'),
    ...worktree,
    ...masks(project, scratch),
    ...fromPrimary(project, runtime),
    ...runtimeMounts(project, unwritten, scratch),
    ...throwaway.map(({ path, copy }) => writable(copy, join(root, path))),
    writable(own, OWN_FOLDER),
  ]
  return { mounts, cwd: root, env, network: check.network }
}

export function outermost(points: RuntimePath[]): RuntimePath[] {
  const paths = new Set(points.map(({ path }) => `${path}/`))
  return points.filter(({ path }) => !foldersAbove(path).some((folder) => paths.has(folder)))
}

/** The real paths that no check may see. */
export function findHiddenPaths(project: Project): string[] {
  const worktrees = realPathIfPresent(join(project.root, WORKTREES)) ?? []
  const paths = [...findCredentialStores(), ...listOtherWorktrees(project)].concat(worktrees)
  return paths.filter((path) => path !== project.root && existsSync(path))
}

function masks(project: Project, scratch: Scratch): Mount[] {
  const { root } = project
  const hidden = findHiddenPaths(project)
  const isHiddenAlready = (path: string) =>
    hidden.some(
      (outer) => isWithin(dirname(path), outer) && !(isWithin(root, outer) && isWithin(path, root)),
    )
  return hidden
    .filter((path) => !isHiddenAlready(path))
    .map((at) =>
      statSync(at).isDirectory() ? { kind: 'empty', at } : readOnly(scratch.file('mask', ''), at),
    )
}

/** What a linked worktree still needs of the primary checkout once that is masked. */
function fromPrimary(project: Project, runtime: RuntimePath[]): Mount[] {
  const { root, primary, gitFolder } = project
  if (root === primary) return []
  const names = [...readdirSync(root), ...runtime.map(({ path }) => path.replace(/\/.*/, ''))]
  const needed = [gitFolder, join(primary, FRAMEWORK)].filter(existsSync)
  return [...primaryCheckoutLinks(project, names), ...needed.map((path) => readOnly(path))]
}
