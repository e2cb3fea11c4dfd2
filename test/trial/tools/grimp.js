/** The imports as grimp finds them. The `python3` on PATH must have it. */
import { existsSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { succeeded } from '../clone.js'

export const name = 'grimp'
export const source = /\.py$/

/** grimp reads packages, so the script looks for them in the roots that it is given. */
const SCRIPT = `
import grimp, json, os, sys
roots = json.load(sys.stdin)
sys.path[:0] = map(os.path.abspath, roots)
def holds_code(folder):
    return any(name.endswith('.py') for _, _, names in os.walk(folder) for name in names)
def is_package(root, name):
    folder = os.path.join(root, name)
    return name.isidentifier() and (os.path.exists(folder + '/__init__.py') or root.endswith('src') and holds_code(folder))
def file_of(module):
    places = [os.path.join(root, *module.split('.')) + end for root in roots for end in ('/__init__.py', '.py')]
    return next((os.path.normpath(place) for place in places if os.path.exists(place)), None)
packages = {name for root in roots for name in os.listdir(root) if is_package(root, name)}
graph = grimp.build_graph(*packages, cache_dir=None)
files = {module: file_of(module) for module in graph.modules}
print(json.dumps({
    'read': [file for file in files.values() if file],
    'edges': [{'from': file, 'to': files[other]} for module, file in files.items()
        for other in graph.find_modules_directly_imported_by(module) if file and files[other]],
}))
`

let roots = []

export function findEdges(clone) {
  const projects = clone
    .git('ls-files', '*/pyproject.toml')
    .split('\n')
    .filter(Boolean)
    .map(dirname)
  const sources = ['.', ...projects].map((project) => join(project, 'src'))
  roots = [...sources.filter((folder) => existsSync(join(clone.root, folder))), '.']
  const running = clone.run(['python3', '-B', '-c', SCRIPT], { input: JSON.stringify(roots) })
  const { read, edges } = JSON.parse(succeeded(running).stdout)
  const known = new Set(read)
  return { read, edges, unresolved: [], knows: (path) => known.has(path) }
}

export function plant(_from, to, text) {
  const root = roots.find((each) => to.startsWith(`${each}/`))
  const path = to.slice(root ? root.length + 1 : 0).replace(/(?:\/__init__)?\.py$/, '')
  return `${text}\nimport ${path.replaceAll('/', '.')}\n`
}
