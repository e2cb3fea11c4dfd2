/** The imports as TypeScript's own parser and resolver find them, with the workspaces linked but not built. */
import * as fs from 'node:fs'
import { dirname, join, relative } from 'node:path'
import picomatch from 'picomatch'
import ts from 'typescript'
import { parse as parseYaml } from 'yaml'

export const name = 'tsc'
export const source = /\.(?:[cm]?[jt]s|[jt]sx)$/

const ALWAYS = { allowJs: true, resolveJsonModule: true, noResolve: true, noLib: true, types: [] }
const WITHOUT_CONFIG = { module: ts.ModuleKind.Preserve }

export function findEdges(clone, files) {
  const root = fs.realpathSync(clone.root)
  linkWorkspaces(clone, root)
  const [edges, unresolved] = [[], []]
  const optionsOf = new Map()
  for (const from of files) {
    const file = join(root, from)
    const config = findConfig(root, dirname(file))
    if (!optionsOf.has(config)) optionsOf.set(config, readOptions(config))
    const options = optionsOf.get(config)
    for (const [specifier, resolved] of resolveImports(file, options)) {
      if (resolved) edges.push({ from, to: relative(root, resolved) })
      else unresolved.push({ from, specifier })
    }
  }
  return {
    read: files,
    edges,
    unresolved,
    knows: (path) => source.test(path) || /\.json$/.test(path),
  }
}

export function plant(from, to, text) {
  return `import './${relative(dirname(from), to)}'\n${text}`
}

function resolveImports(file, options) {
  const host = ts.createCompilerHost(options, true)
  const program = ts.createProgram([file], options, host)
  const parsed = program.getSourceFile(file)
  if (!parsed) return []
  const names = [...parsed.imports, ...parsed.moduleAugmentations].filter(
    (node) => ts.isStringLiteralLike(node) && node.pos >= 0,
  )
  const resolve = (node) => {
    const mode = program.getModeForUsageLocation(parsed, node)
    // JavaScript runs a package's code, and not its declarations.
    const noDtsResolution = /jsx?$/.test(file) && !(node.flags & ts.NodeFlags.JSDoc)
    const wanted = { ...options, noDtsResolution }
    const answer = ts.resolveModuleName(node.text, file, wanted, host, undefined, undefined, mode)
    return [node.text, answer.resolvedModule?.resolvedFileName]
  }
  const referenced = parsed.referencedFiles.map(({ fileName }) => [
    fileName,
    ts.resolveTripleslashReference(fileName, file),
  ])
  const types = parsed.typeReferenceDirectives.map(({ fileName }) => [
    fileName,
    ts.resolveTypeReferenceDirective(fileName, file, options, host).resolvedTypeReferenceDirective
      ?.resolvedFileName,
  ])
  return [...names.map(resolve), ...referenced, ...types]
}

function findConfig(root, folder) {
  const paths = ['tsconfig.json', 'jsconfig.json'].map((name) => join(folder, name))
  const found = paths.find((path) => fs.existsSync(path))
  return found ?? (folder === root ? undefined : findConfig(root, dirname(folder)))
}

function readOptions(config) {
  const host = { ...ts.sys, readDirectory: () => [], onUnRecoverableConfigFileDiagnostic() {} }
  const { options = {} } = (config && ts.getParsedCommandLineOfConfigFile(config, {}, host)) ?? {}
  // The base that sets these may not be installed.
  const isUnset = options.module === undefined && options.moduleResolution === undefined
  return { ...options, ...(isUnset && WITHOUT_CONFIG), ...ALWAYS }
}

/** Makes the links that an install would make at the root. */
function linkWorkspaces(clone, root) {
  const read = (path) =>
    fs.existsSync(join(root, path)) ? fs.readFileSync(join(root, path), 'utf8') : '{}'
  const { workspaces = [] } = JSON.parse(read('package.json'))
  const globs = parseYaml(read('pnpm-workspace.yaml')).packages ?? workspaces.packages ?? workspaces
  const isMember = picomatch(
    globs.filter((glob) => !glob.startsWith('!')),
    { ignore: globs.filter((glob) => glob.startsWith('!')).map((glob) => glob.slice(1)) },
  )
  fs.appendFileSync(join(root, '.git/info/exclude'), 'node_modules\n')
  for (const manifest of clone.git('ls-files', '*/package.json').split('\n')) {
    if (!manifest || !isMember(dirname(manifest))) continue
    const link = join(root, 'node_modules', JSON.parse(read(manifest)).name ?? '')
    fs.mkdirSync(dirname(link), { recursive: true })
    if (!fs.existsSync(link)) fs.symlinkSync(join(root, dirname(manifest)), link)
  }
}
