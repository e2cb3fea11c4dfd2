/** Copies the executables and the Protocol from the running Concorde into a project. */

import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { Refusal } from '../../base/errors/refusal.ts'
import { listIfPresent, readIfPresent, statIfPresent } from '../../base/files/files.ts'
import { foldersAbove } from '../../base/files/paths.ts'
import { readStoredFile, unlessDamaged } from '../../base/files/stored.ts'
import { commandTable, installedFile } from '../../base/installation/installation.ts'
import type { Part } from '../../base/parts.ts'
import { FRAMEWORK } from '../../base/project/file-names.ts'
import { bytecodePath } from '../../cli/bundle.ts'
import { compileBytecode, isPrecompiled } from '../bytecode.ts'
import type { PlannedChanges } from './changes.ts'
import { BUNDLES_LINK, PACKAGE, PROTOCOL, SOURCE_PATH_FILE } from './paths.ts'
import { differOnlyInLayout } from './reformatted.ts'
import { isRunningFromProject } from './source.ts'

export function hasFilesOf(part: Part): boolean {
  return commandTable().files[part].every((path) => existsSync(installedFile(path)))
}

export function partNotAvailable(part: Part): Refusal {
  return new Refusal({
    code: 'part_missing',
    detail: `the Concorde that is running was itself installed without the part "${part}"`,
    remedy: `From a Concorde package or checkout, run: concorde install DIR --parts ${part}`,
  })
}

/** Copies the code of `parts`, and removes that of any other part. */
export function copyFramework(changes: PlannedChanges, parts: Part[]): void {
  const { files } = commandTable()
  const paths = new Set(
    parts
      .flatMap((part) => files[part])
      .flatMap((path) => (path.endsWith('/') ? listFilesBelow(installedFile(), path) : path)),
  )
  const kept = [SOURCE_PATH_FILE, BUNDLES_LINK]
  const copyFile = (path: string, content: Buffer) => {
    const isProgram = path.startsWith('dist/bin/') && path.endsWith('.cjs')
    changes.writeOwnFile(`${PACKAGE}/${path}`, content, isProgram ? 0o755 : undefined)
    kept.push(`${PACKAGE}/${path}`)
  }
  for (const path of paths) copyFile(path, readFileSync(installedFile(path)))
  for (const bundle of [...paths].filter(isPrecompiled)) {
    const path = bytecodePath(bundle)
    copyFile(path, readIfPresent(installedFile(path)) ?? compileBytecode(installedFile(bundle)))
  }
  if (!isRunningFromProject(changes.project))
    changes.writeOwnFile(SOURCE_PATH_FILE, installedFile())
  changes.link(BUNDLES_LINK, `${PACKAGE}/dist`)
  removeAllExcept(changes, FRAMEWORK, kept)
}

/** Whether the changes replace or remove code that the project has now. */
export function replacesCode(changes: PlannedChanges): boolean {
  return changes.paths.some((path) => path.startsWith(`${PACKAGE}/dist/`) && changes.has(path))
}

/** Gives the paths of the copy. */
export function copyProtocol(changes: PlannedChanges): string[] {
  const paths = listFilesBelow(installedFile(), 'protocol').map((path) => {
    changes.writeOwnText(`.concorde/${path}`, readFileSync(installedFile(path), 'utf8'))
    return `.concorde/${path}`
  })
  removeAllExcept(changes, PROTOCOL, paths)
  return paths
}

export function hasRunningProtocol(root: string): boolean {
  return !differsFromRunning(root, 'protocol/manifest.json')
}

/** Ignores formatting. Finds nothing if the project has another release's Protocol, which cannot be compared. */
export function listEditedProtocolFiles(root: string): string[] {
  if (!hasRunningProtocol(root)) return []
  return listFilesBelow(installedFile(), 'protocol')
    .filter((path) => existsSync(join(root, '.concorde', path)) && differsFromRunning(root, path))
    .map((path) => `.concorde/${path}`)
}

function differsFromRunning(root: string, path: string): boolean {
  const copy = unlessDamaged(() => readStoredFile(`.concorde/${path}`, 'protocol_mismatch', root))
  const original = readIfPresent(installedFile(path))
  return !differOnlyInLayout(path, `${copy}`, `${original}`)
}

export function listFilesBelow(root: string, folder: string): string[] {
  return readdirSync(join(root, folder), { recursive: true, encoding: 'utf8' })
    .map((path) => join(folder, path))
    .filter((path) => statIfPresent(join(root, path))?.isFile())
}

/** A folder with nothing to keep is removed without being listed: it may be a large Python environment. */
function removeAllExcept(changes: PlannedChanges, top: string, kept: string[]): void {
  const needed = new Set([...kept, ...kept.flatMap(foldersAbove)])
  const visit = (folder: string) => {
    for (const { name } of listIfPresent(join(changes.project.root, folder))) {
      const path = `${folder}/${name}`
      if (needed.has(`${path}/`)) visit(path)
      else if (!needed.has(path)) changes.remove(path)
    }
  }
  visit(top)
}
