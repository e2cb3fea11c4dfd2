import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs'
import { join, relative } from 'node:path'
import type { Receipt } from '#schemas/receipt'
import { Refusal } from '../../base/errors.ts'
import { readIfPresent, replaceFile, statIfPresent } from '../../base/files.ts'
import { commandTable, installedFile } from '../../base/installation.ts'
import { prettyJson } from '../../base/json.ts'
import { type Part, RECEIPT } from '../../base/parts.ts'
import { foldersAbove, sortedByBytes, withoutSlash } from '../../base/paths.ts'
import type { Project } from '../../base/project.ts'
import { withIgnoreRules } from './ignore-rules.ts'

const FRAMEWORK = '.concorde/framework'
const LAUNCHER = '.concorde/bin/concorde'
const PROTOCOL = '.concorde/protocol'

export const LAUNCHER_SOURCE = 'share/launcher.sh'

/** Content by project path, in the order of writing. */
type Files = Map<string, Buffer>

/** Installs `parts`. Everything is read and checked before the first file is written. */
export function install({ root, primary }: Project, parts: Part[]): Receipt {
  if (root !== primary) {
    throw new Refusal({
      code: 'not_primary',
      detail: `${root} is a linked worktree, which uses the installation of its primary checkout`,
      remedy: `Install into ${primary}.`,
    })
  }
  const { version } = commandTable()
  const framework = frameworkFiles(parts)
  const ignoreFile = readIfPresent(join(root, '.gitignore')) ?? Buffer.alloc(0)
  const tracked: Files = new Map([
    ['.gitignore', withIgnoreRules(ignoreFile, parts)],
    [LAUNCHER, readFileSync(installedFile(LAUNCHER_SOURCE))],
    ...(parts.includes('spec') ? protocolFiles(root) : []),
  ])
  const receipt: Receipt = {
    version,
    parts: Object.fromEntries(parts.map((part) => [part, version])),
    mode: 'normal',
    framework: FRAMEWORK,
    command: LAUNCHER,
    files: sortedByBytes([...tracked.keys(), RECEIPT]),
    amended: ['.gitignore'],
  }
  const files: Files = new Map([
    ...tracked,
    ...framework,
    [RECEIPT, Buffer.from(prettyJson(receipt))],
  ])
  for (const path of files.keys()) refuseObstacle(root, path)
  for (const [path, content] of files) place(root, path, content)
  for (const path of filesBelow(root, FRAMEWORK)) {
    if (!framework.has(path)) rmSync(join(root, path))
  }
  return receipt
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
  const isBound = ['.concorde/config.json', `${PROTOCOL}/manifest.json`].every((path) =>
    existsSync(join(root, path)),
  )
  const source = isBound ? join(root, '.concorde') : installedFile()
  return filesBelow(source, 'protocol').map((path) => [
    `.concorde/${path}`,
    readFileSync(join(source, path)),
  ])
}

function filesBelow(root: string, folder: string): string[] {
  return readdirSync(join(root, folder), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => relative(root, join(entry.parentPath, entry.name)))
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

function place(root: string, path: string, content: Buffer): void {
  const file = join(root, path)
  const isProgram = path === LAUNCHER || path.startsWith(`${FRAMEWORK}/dist/bin/`)
  const present = statIfPresent(file)?.mode
  const mode = isProgram ? 0o755 : present && present & 0o777
  const isCurrent =
    present !== undefined && (present & 0o777) === mode && readFileSync(file).equals(content)
  if (!isCurrent) replaceFile(file, content, mode)
}
