import type { Ecosystem } from '../ecosystem.ts'

const MODULE = /^[ \t]*module\s+"?([^\s"]+)/m
const REQUIRE = /^[ \t]*require\s*(?:\(([^()]*)\)|(.+))/gm
const REQUIRED = /^[ \t]*"?([^\s"]+)"?[ \t]+v\S+[ \t]*$/gm
const INDIRECT_OR_COMMENT = /^.*\/\/ indirect.*$|\/\/.*$/gm

/** Each go.mod is a module, whether or not a go.work lists it. */
export const go: Ecosystem = {
  kind: 'go',
  manifest: /(?:^|\/)go\.mod$/,

  read(repository, path) {
    const text = repository.text(path)?.replace(INDIRECT_OR_COMMENT, '')
    if (text === undefined) return undefined
    const name = MODULE.exec(text)?.[1]
    if (!name) repository.addNote(path, 'skipped, since it has no "module" line')
    const needs = [...text.matchAll(REQUIRE)]
      .flatMap(([, block, line]) => [...(block ?? line ?? '').matchAll(REQUIRED)])
      .map(([, required = '']) => ({ name: required }))
    return { name, needs }
  },
}
