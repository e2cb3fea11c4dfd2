import { nameOf, parentOf } from '../../../base/files/paths.ts'
import { type Ecosystem, folderAt } from '../ecosystem.ts'
import { isInSamples } from '../folder-names.ts'
import type { Repository } from '../repository.ts'

/** What a go.mod or a go.work says. */
export interface GoManifest {
  module: string | undefined
  required: { path: string; version: string; isIndirect: boolean }[]
  /** Without a folder, the replacement comes from elsewhere. */
  replaced: { path: string; version?: string; folder?: string }[]
  /** The folders of a workspace's modules. */
  used: string[]
}

const WORD = /\/\/.*|"[^"]*"|`[^`]*`|[()]|=>|(?:(?!\/\/|=>)[^\s()])+/g

/** Each go.mod is a module, whether or not a go.work lists it. */
export const go: Ecosystem = {
  kind: 'go',
  manifest: /(?:^|\/)go\.mod$/,
  needsNoListing: true,

  read(repository, path) {
    const manifest = readGoManifest(repository, path)
    if (!manifest) return undefined
    const needs = manifest.required
      .filter(({ isIndirect }) => !isIndirect)
      .flatMap(({ path: name, version }) => {
        const replacement = findReplacement(manifest, name, version)
        if (!replacement) return { name }
        return replacement.folder === undefined ? [] : { folder: replacement.folder }
      })
    return { name: manifest.module, needs }
  },

  workspaces: (repository) =>
    repository
      .filesNamed('go.work')
      .filter((path) => !isInSamples(path))
      .map((path) => {
        const root = parentOf(path)
        const folders = readGoManifest(repository, path)?.used ?? []
        const members = folders.flatMap((it) => (it.startsWith(root) ? it.slice(root.length) : []))
        return { path, members, excluded: [] }
      }),
}

export function readGoManifest(repository: Repository, path: string): GoManifest | undefined {
  const text = repository.text(path)
  if (text === undefined) return undefined
  const folderOf = (word: string) => folderAt(parentOf(path), word.replaceAll('\\', '/'))
  const manifest: GoManifest = { module: undefined, required: [], replaced: [], used: [] }
  for (const { verb, words, comment } of splitDirectives(text)) {
    const [first = '', second = ''] = words
    if (verb === 'module') manifest.module = first
    else if (verb === 'use') manifest.used.push(folderOf(first))
    else if (verb === 'require') {
      const isIndirect = /^\/\/\s*indirect\b/.test(comment)
      manifest.required.push({ path: first, version: second, isIndirect })
    } else if (verb === 'replace' && words.includes('=>')) {
      const to = words[words.indexOf('=>') + 1] ?? ''
      manifest.replaced.push({
        path: first,
        ...(second !== '=>' && { version: second }),
        ...(/^\.\.?(?:[/\\]|$)/.test(to) && { folder: folderOf(to) }),
      })
    }
  }
  if (!manifest.module && nameOf(path) === 'go.mod') {
    repository.addNote(path, 'skipped, since it has no "module" line')
  }
  return manifest
}

/** A replacement of the very version wins over one of all versions. */
export function findReplacement({ replaced }: GoManifest, path: string, version?: string) {
  const named = replaced.filter((each) => each.path === path)
  return (
    named.find((each) => each.version === version) ??
    named.find((each) => each.version === undefined)
  )
}

/** A line in a block such as `require ( … )` gets the block's verb. */
function splitDirectives(text: string) {
  let block: string | undefined
  return text.split('\n').flatMap((line) => {
    const all: string[] = line.match(WORD) ?? []
    const comment = all.at(-1)?.startsWith('//') ? (all.pop() as string) : ''
    const verb = block ?? all.shift()
    if (all[0] === '(') block = verb
    if (all.at(-1) === ')') block = undefined
    const words = all.filter((it) => !/^[()]$/.test(it)).map((it) => it.replace(/^["`]|["`]$/g, ''))
    return words.length > 0 ? { verb, words, comment } : []
  })
}
