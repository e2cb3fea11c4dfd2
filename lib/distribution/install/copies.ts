/** What is copied from the running Concorde. */
import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { Refusal } from '../../base/errors/refusal.ts'
import { listIfPresent, readIfPresent, statIfPresent } from '../../base/files/files.ts'
import { foldersAbove } from '../../base/files/paths.ts'
import { commandTable, installedFile } from '../../base/installation/installation.ts'
import type { Part } from '../../base/parts.ts'
import { FRAMEWORK } from '../../base/project/file-names.ts'
import { bytecodePath } from '../../cli/bundle.ts'
import { bytecodeOf, isPrecompiled } from '../bytecode.ts'
import type { Changes } from './changes.ts'
import { BUNDLES, PACKAGE, PROTOCOL, SOURCE_NOTE } from './places.ts'
import { differOnlyInLayout } from './reformatted.ts'
import { isProjectsOwn } from './source.ts'

export function hasFilesOf(part: Part): boolean {
  return commandTable().files[part].every((path) => existsSync(installedFile(path)))
}

export function notCarried(part: Part): Refusal {
  return new Refusal({
    code: 'part_missing',
    detail: `the Concorde that is running was itself installed without the part "${part}"`,
    remedy: `From a Concorde package or checkout, run: concorde install DIR --parts ${part}`,
  })
}

/** The code of `parts`, and of no other. */
export function copyFramework(changes: Changes, parts: Part[]): void {
  const { files } = commandTable()
  const paths = new Set(
    parts
      .flatMap((part) => files[part])
      .flatMap((path) => (path.endsWith('/') ? filesBelow(installedFile(), path) : path)),
  )
  const kept = [SOURCE_NOTE, BUNDLES]
  const place = (path: string, content: Buffer) => {
    const isProgram = path.startsWith('dist/bin/') && path.endsWith('.cjs')
    changes.place(`${PACKAGE}/${path}`, content, isProgram ? 0o755 : undefined)
    kept.push(`${PACKAGE}/${path}`)
  }
  for (const path of paths) place(path, readFileSync(installedFile(path)))
  for (const bundle of [...paths].filter(isPrecompiled)) {
    const path = bytecodePath(bundle)
    place(path, readIfPresent(installedFile(path)) ?? bytecodeOf(installedFile(bundle)))
  }
  if (!isProjectsOwn(changes.project)) changes.place(SOURCE_NOTE, installedFile())
  changes.link(BUNDLES, `${PACKAGE}/dist`)
  removeOthers(changes, FRAMEWORK, kept)
}

/** Gives the paths of the copy. */
export function copyProtocol(changes: Changes): string[] {
  const paths = filesBelow(installedFile(), 'protocol').map((path) => {
    changes.placeText(`.concorde/${path}`, readFileSync(installedFile(path), 'utf8'))
    return `.concorde/${path}`
  })
  removeOthers(changes, PROTOCOL, paths)
  return paths
}

export function hasRunningProtocol(root: string): boolean {
  return !differsFromRunning(root, 'protocol/manifest.json')
}

/** The files of the project's Protocol copy whose words someone has changed, as far as we can tell. */
export function editedProtocolFiles(root: string): string[] {
  if (!hasRunningProtocol(root)) return []
  return filesBelow(installedFile(), 'protocol')
    .filter((path) => existsSync(join(root, '.concorde', path)) && differsFromRunning(root, path))
    .map((path) => `.concorde/${path}`)
}

function differsFromRunning(root: string, path: string): boolean {
  const [copy, original] = [join(root, '.concorde', path), installedFile(path)].map(readIfPresent)
  return !differOnlyInLayout(path, `${copy}`, `${original}`)
}

export function filesBelow(root: string, folder: string): string[] {
  return readdirSync(join(root, folder), { recursive: true, encoding: 'utf8' })
    .map((path) => join(folder, path))
    .filter((path) => statIfPresent(join(root, path))?.isFile())
}

/** A folder with nothing to keep goes whole and unread: it may be a Python environment. */
function removeOthers(changes: Changes, top: string, kept: string[]): void {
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
