import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import type { Receipt } from '#schemas/receipt'
import { Refusal } from '../../base/errors.ts'
import { readIfPresent, statIfPresent } from '../../base/files.ts'
import { matchingIgnoreRules } from '../../base/git-queries.ts'
import { commandTable, installedFile } from '../../base/installation.ts'
import { prettyJson } from '../../base/json.ts'
import { type Part, RECEIPT } from '../../base/parts.ts'
import { foldersAbove, parentOf, sortedByBytes, withoutSlash } from '../../base/paths.ts'
import { CONFIG } from '../../base/places.ts'
import type { Project } from '../../base/project.ts'
import { type NewFile, prepareFiles } from '../../base/write-together.ts'
import { claudeCodeFiles, LAUNCHER } from './claude-code.ts'
import { ignoreRulesFor, withRules } from './ignore-rules.ts'

const FRAMEWORK = '.concorde/framework'
const PROTOCOL = '.concorde/protocol'

export const LAUNCHER_SOURCE = 'share/launcher.sh'

/** Content by project path, in the order of writing. */
type Files = Map<string, Buffer>

/** Installs `parts`. Everything is read and checked before the first file is written. */
export async function install({ root, primary }: Project, parts: Part[]): Promise<Receipt> {
  if (root !== primary) {
    throw new Refusal({
      code: 'not_primary',
      detail: `${root} is a linked worktree, which uses the installation of its primary checkout`,
      remedy: `Install into ${primary}.`,
    })
  }
  const { version } = commandTable()
  const framework = frameworkFiles(parts)
  const { owned, amended, hooks } = claudeCodeFiles(root, parts)
  const tracked: Files = new Map([
    ['.gitignore', await ignoreFile(root, parts)],
    [LAUNCHER, readFileSync(installedFile(LAUNCHER_SOURCE))],
    // With core.autocrlf, Git would check the launcher out with line ends that no shell runs.
    [`${parentOf(LAUNCHER)}.gitattributes`, Buffer.from('* text eol=lf\n')],
    ...(parts.includes('spec') ? protocolFiles(root) : []),
    ...owned,
    ...amended,
  ])
  const receipt: Receipt = {
    version,
    parts: Object.fromEntries(parts.map((part) => [part, version])),
    mode: 'normal',
    framework: FRAMEWORK,
    command: LAUNCHER,
    files: sortedByBytes([...tracked.keys(), RECEIPT]),
    amended: sortedByBytes(['.gitignore', ...amended.map(([path]) => path)]),
    hooks,
  }
  const files: Files = new Map([
    ...tracked,
    ...framework,
    [RECEIPT, Buffer.from(prettyJson(receipt))],
  ])
  for (const path of files.keys()) refuseObstacle(root, path)
  const changed = [...files].flatMap(([path, content]) => unlessCurrent(root, path, content) ?? [])
  const putInPlace = prepareFiles(root, changed)
  putInPlace()
  for (const path of filesBelow(root, FRAMEWORK)) {
    if (!framework.has(path)) rmSync(join(root, path))
  }
  return receipt
}

async function ignoreFile(root: string, parts: Part[]): Promise<Buffer> {
  refuseObstacle(root, '.gitignore')
  refuseObstacle(root, LAUNCHER)
  // Many projects ignore every folder named "bin". A task's worktree would then have no launcher.
  const hidesLauncher = (await matchingIgnoreRules(root, [LAUNCHER])).size > 0
  const rules = [...ignoreRulesFor(parts), ...(hidesLauncher ? [`!${parentOf(LAUNCHER)}`] : [])]
  return withRules(readIfPresent(join(root, '.gitignore')) ?? Buffer.alloc(0), rules)
}

function frameworkFiles(parts: Part[]): Files {
  const { files } = commandTable()
  const sources = parts.flatMap((part) => {
    const paths = files[part]
    if (paths.every((path) => existsSync(installedFile(path)))) return paths
    throw new Refusal({
      code: 'part_missing',
      detail: `the Concorde that is running was itself installed without the part "${part}"`,
      remedy: `From a Concorde package or checkout, run: concorde install DIR --parts ${part}`,
    })
  })
  const paths = sources.flatMap((path) =>
    path.endsWith('/') ? filesBelow(installedFile(), path) : path,
  )
  return new Map(paths.map((path) => [`${FRAMEWORK}/${path}`, readFileSync(installedFile(path))]))
}

function protocolFiles(root: string): [string, Buffer][] {
  // The configuration binds the copy by its digest, so replacing a bound copy would break the project.
  const isBound = [CONFIG, `${PROTOCOL}/manifest.json`].every((path) =>
    existsSync(join(root, path)),
  )
  const source = isBound ? join(root, '.concorde') : installedFile()
  return filesBelow(source, 'protocol').map((path) => [
    `.concorde/${path}`,
    readFileSync(join(source, path)),
  ])
}

function filesBelow(root: string, folder: string): string[] {
  return readdirSync(join(root, folder), { recursive: true, encoding: 'utf8' })
    .map((path) => join(folder, path))
    .filter((path) => statIfPresent(join(root, path))?.isFile())
}

function refuseObstacle(root: string, path: string): void {
  const fits = (at: string, kind: 'isFile' | 'isDirectory') =>
    statIfPresent(join(root, at))?.[kind]() ?? true
  const folder = foldersAbove(path)
    .map(withoutSlash)
    .find((at) => !fits(at, 'isDirectory'))
  if (folder === undefined && fits(path, 'isFile')) return
  throw new Refusal({
    code: 'install_failed',
    detail: `the installer needs a plain ${folder ? 'folder' : 'file'} here, and found something else`,
    remedy: 'Move it out of the way, then install again.',
    location: { path: folder ?? path },
  })
}

function unlessCurrent(root: string, path: string, content: Buffer): NewFile | undefined {
  const file = join(root, path)
  const isProgram = path === LAUNCHER || path.startsWith(`${FRAMEWORK}/dist/bin/`)
  const present = statIfPresent(file)?.mode
  const mode = isProgram ? 0o755 : present && present & 0o777
  const isCurrent =
    present !== undefined && (present & 0o777) === mode && readFileSync(file).equals(content)
  return isCurrent ? undefined : { path, content, mode }
}
