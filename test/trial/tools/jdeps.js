/**
 * The classes that each compiled class refers to, as jdeps lists them. `CLASSPATH` names the project's
 * libraries. A file that does not compile with those is left out.
 */
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import { succeeded } from '../clone.js'

export const name = 'jdeps'
export const source = /(?<!-info)\.java$/

const SOURCE_ROOT = /^(?:.*?\/)??src\/[\w-]+\/java[^/]*\//
const JAVADOC_OR_IMPORT = /\/\*\*[\s\S]*?\*\/|^import (?!static).*/gm

export function findEdges(clone, files) {
  const roots = [...new Set(files.flatMap((path) => SOURCE_ROOT.exec(path)?.[0] ?? []))]
    .map((folder, index) => ({
      folder,
      files: files.filter((path) => path.startsWith(folder)),
      output: join(clone.home, `classes-${index}`),
      isTest: /test/i.test(folder.split('/').at(-3)),
    }))
    // What others depend on is mostly the largest.
    .sort((left, right) => left.isTest - right.isTest || right.files.length - left.files.length)
  const classPath = [...roots.map(({ output }) => output), process.env.CLASSPATH].join(':')
  const templates = roots.filter(({ folder }) => folder.endsWith('-templates/'))
  for (const root of new Set([...templates, ...roots]))
    root.compiled = compile(clone, root, classPath)

  const known = new Set(files)
  const fileOf = (type, own) =>
    [own, ...roots]
      .map(({ folder }) => `${folder}${type.replace(/\$.*/, '').replaceAll('.', '/')}.java`)
      .find((path) => known.has(path))
  const edges = roots
    .filter(({ compiled }) => compiled.length > 0)
    .flatMap((root) => {
      const { stdout } = succeeded(
        clone.run(['jdeps', '-verbose:class', '-filter:none', root.output]),
      )
      return [...stdout.matchAll(/^ +(\S+) +-> (\S+)/gm)]
        .map(([, from, to]) => ({ from: fileOf(from, root), to: fileOf(to, root) }))
        .filter(({ from, to }) => from && to)
    })
  const read = roots.flatMap(({ compiled }) => compiled)
  // A class file lacks what only the Javadoc uses, and has the types that the compiler infers.
  const knows = (to, from) =>
    source.test(to) &&
    new RegExp(String.raw`\b${basename(to, '.java')}\b`).test(
      readFileSync(join(clone.root, from), 'utf8').replace(JAVADOC_OR_IMPORT, ''),
    )
  return { read, edges: edges.filter(({ from, to }) => knows(to, from)), unresolved: [], knows }
}

/** Returns the files that compile. */
function compile(clone, { files, output }, classPath) {
  mkdirSync(output)
  const list = `${output}.txt`
  for (let rest = files; rest.length > 0; ) {
    writeFileSync(list, rest.map((path) => JSON.stringify(path)).join('\n'))
    const flags = ['-g', '-proc:none', '-nowarn', '-Xmaxerrs', '100000', '-encoding', 'UTF-8']
    const places = ['-sourcepath', output, '-cp', classPath, '-d', output]
    const { ok, stderr } = clone.run(['javac', ...flags, ...places, `@${list}`])
    if (ok) return rest
    const broken = new Set([...stderr.matchAll(/^(.*\.java):\d+: error/gm)].map(([, path]) => path))
    rest = broken.size > 0 ? rest.filter((path) => !broken.has(path)) : []
  }
  return []
}

export function plant(_from, to, text) {
  const type = to.replace(SOURCE_ROOT, '').slice(0, -'.java'.length).replaceAll('/', '.')
  return /^package /m.test(text) ? text.replace(/^package .*/m, `$&\nimport ${type};`) : undefined
}
