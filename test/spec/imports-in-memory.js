import { importTypeScript } from '../support/source.js'

const { Codebase } = await importTypeScript('lib/spec/drift/codebase/codebase.ts')
const { readSources } = await importTypeScript('lib/spec/drift/sources.ts')

/**
 * Asserts where each line of the files leads. A file is a text, or a list of lines `[code, ...targets]`.
 * A target is a path, a reason, or `<package>`, with ` (test)` after it if only tests have it.
 * `ownerOf` names the Module of a path.
 */
export async function holdsImports(t, files, ownerOf = () => 'all') {
  const textOf = (path) =>
    Array.isArray(files[path]) ? files[path].map(([code]) => code).join('\r\n') : files[path]
  const paths = Object.keys(files)
  const tree = { content: (path) => Buffer.from(`\ufeff${textOf(path)}`) }
  const owners = new Map(paths.map((path) => [path, [{ id: ownerOf(path) }]]))
  const load = () => new Codebase('/project', tree, paths, owners)
  const describe = ({ from, line, target, package: name, isTestOnly }) =>
    `${from}:${line} ${target.path ?? (target === 'external' ? `<${name}>` : target)}${isTestOnly ? ' (test)' : ''}`

  const listed = paths.filter((path) => Array.isArray(files[path]))
  const expected = listed.flatMap((path) =>
    files[path].flatMap(([, ...targets], at) => targets.map((to) => `${path}:${at + 1} ${to}`)),
  )
  const codebase = load()
  const together = (await readSources(codebase, paths)).imports.filter(({ from }) =>
    listed.includes(from),
  )
  t.strictSame(together.map(describe).sort(), expected.sort())
  const alone = []
  for (const path of listed) alone.push(...(await readSources(load(), [path])).imports)
  t.strictSame(alone.map(describe).sort(), expected, 'the same when one file is read')
  return codebase.notes
}
