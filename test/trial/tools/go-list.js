/** The imports as `go list` finds them, for Linux, Windows and macOS. It downloads nothing. */
import { realpathSync } from 'node:fs'
import { dirname, join, relative } from 'node:path'

export const name = 'go list'
export const source = /\.go$/

const SYSTEMS = ['linux', 'windows', 'darwin']
const KINDS = [
  [['GoFiles', 'CgoFiles'], 'Imports', 'EmbedFiles'],
  [['TestGoFiles'], 'TestImports', 'TestEmbedFiles'],
  [['XTestGoFiles'], 'XTestImports', 'XTestEmbedFiles'],
]
const FIELDS = ['Dir', 'ImportPath', 'DepOnly', ...KINDS.flat(2)]

const importPaths = new Map()

/** The tool tells what a package imports, and not which of its files does. */
export const unitOf = dirname

export function findEdges(clone, sources) {
  const isRegular = new Set(sources)
  const root = realpathSync(clone.root)
  const modules = clone.git('ls-files', 'go.mod', '*/go.mod').split('\n').map(dirname)
  const [read, edges] = [new Set(), []]
  // Otherwise go leaves a process behind that writes to the clone's home.
  clone.run(['go', 'telemetry', 'off'])
  for (const [module, GOOS] of modules.flatMap((each) => SYSTEMS.map((system) => [each, system]))) {
    const env = { ...clone.env, GOOS, GOPROXY: 'off', GOTOOLCHAIN: 'local', CGO_ENABLED: '1' }
    const command = ['go', 'list', '-e', '-deps', '-test', `-json=${FIELDS}`, './...']
    const { ok, stdout, stderr } = clone.run(command, { cwd: join(root, module), env })
    if (!ok) console.error(`left out: ${module} for ${GOOS}: ${stderr.trim()}`)
    const packages = JSON.parse(`[${stdout.replaceAll('}\n{', '},{')}]`).filter(
      ({ Dir, ImportPath }) => `${Dir}/`.startsWith(`${root}/`) && !/ |\.test$/.test(ImportPath),
    )
    const pathsOf = (each, ...keys) =>
      keys.flatMap((key) => each[key] ?? []).map((file) => relative(root, join(each.Dir, file)))
    const firstFiles = new Map(packages.map((it) => [it.ImportPath, pathsOf(it, 'GoFiles')[0]]))
    for (const [path, file] of firstFiles) importPaths.set(file, path)
    for (const each of packages.filter(({ DepOnly }) => !DepOnly)) {
      for (const [keys, imports, embeds] of KINDS) {
        const files = pathsOf(each, ...keys).filter((path) => isRegular.has(path))
        for (const file of files) read.add(file)
        const imported = (each[imports] ?? []).flatMap((path) => firstFiles.get(path) ?? [])
        for (const to of [...imported, ...pathsOf(each, embeds)]) edges.push({ from: files[0], to })
      }
    }
  }
  return { read: [...read], edges, unresolved: [], knows: () => true }
}

export function plant(_from, to, text) {
  const path = importPaths.get(to)
  return path && text.replace(/^package .*/m, `$&\nimport _ "${path}"`)
}
