/** Reads the source roots that a Python project names to its build backend, its test runner or its checkers. */
import { parse as parseJsonc } from 'jsonc-parser'
import { parentOf, withoutSlash } from '../../../base/files/paths.ts'
import { folderAt } from '../../repository/ecosystem.ts'
import { field, pairsAt, textAt, textsAt } from '../../repository/fields.ts'
import { splitLogicalLines } from '../../tests/code/python-lines.ts'
import type { Codebase } from '../codebase/codebase.ts'
import { parseIni } from './ini.ts'
import { stringOf } from './scan.ts'

/** The modules whose names start with `prefix`, such as `shop/tax/` or `''`, are in `folder`. */
export interface Root {
  prefix: string
  folder: string
}

/** Each tool's own file, which holds what `[tool.NAME]` of pyproject.toml would. */
const TOOL_FILES = {
  'hatch.toml': 'hatch',
  'ruff.toml': 'ruff',
  '.ruff.toml': 'ruff',
  'tach.toml': 'tach',
  'ty.toml': 'ty',
  'pyrefly.toml': 'pyrefly',
  'pants.toml': 'pants',
}
const PYTEST_FILES = ['pytest.toml', '.pytest.toml']
const INI_FILES = ['setup.cfg', 'tox.ini', 'pytest.ini', '.pytest.ini', 'mypy.ini', '.mypy.ini']
const PYRIGHT_FILE = 'pyrightconfig.json'

export const SETTINGS_FILES = new Set([
  ...['pyproject.toml', 'setup.py', PYRIGHT_FILE],
  ...[...Object.keys(TOOL_FILES), ...PYTEST_FILES, ...INI_FILES],
])

const inHatch = (key: string) => [`hatch.build.${key}`, `hatch.build.targets.wheel.${key}`]

/** Below `tool`: folders that hold top-level packages. */
const ROOT_KEYS = [
  ...['setuptools.packages.find.where', 'pdm.build.package-dir', 'pdm.package-dir'],
  ...['maturin.python-source', 'uv.build-backend.module-root'],
  ...['pytest.pythonpath', 'pytest.ini_options.pythonpath', 'mypy.mypy_path'],
  ...['pyright.extraPaths', 'basedpyright.extraPaths', 'pyrefly.search-path', 'ruff.src'],
  ...['ty.environment.root', 'ty.environment.extra-paths', 'tach.source_roots'],
  ...['pylint.main.source-roots', 'pants.source.root_patterns'],
  ...[...inHatch('sources'), ...inHatch('dev-mode-dirs')],
]
/** The folders of top-level packages themselves. */
const PACKAGE_KEYS = [...inHatch('packages'), 'scikit-build.wheel.packages']
/** Tables from a package's name to its folder, and the other way round. */
const NAME_TO_FOLDER_KEYS = ['setuptools.package-dir', 'scikit-build.wheel.packages']
const FOLDER_TO_NAME_KEYS = [...inHatch('sources'), ...inHatch('force-include'), 'polylith.bricks']

const INI_ROOT_KEYS = [
  ['options.packages.find', 'where'],
  ['tool:pytest', 'pythonpath'],
  ['pytest', 'pythonpath'],
  ['mypy', 'mypy_path'],
]

/** Placeholders for the folder of the file that holds them. */
const OWN_FOLDER = /\$\{?MYPY_CONFIG_FILE_DIR\}?|\{tox_?(?:inidir|root)\}|%\(here\)s/g
const LARGEST_JSON = 20_000

type Named = [name: string, path: string]

export function readNamedRoots(codebase: Codebase, folder: string): Root[] {
  const named = [
    ...namedInTools(readTools(codebase, folder)),
    ...INI_FILES.flatMap((name) => namedInIni(codebase.text(folder + name) ?? '')),
    ...namedInSetupScript(codebase.text(`${folder}setup.py`) ?? ''),
  ]
  return named.flatMap(([name, path]) => {
    const prefix = folderAt('', name.replaceAll('.', '/').replace(/^\/+/, ''))
    const place = folderAt(folder, path.replace(OWN_FOLDER, '.').replaceAll('\\', '/'))
    return expandStar(codebase, place).map((each) => ({ prefix, folder: each }))
  })
}

function readTools(codebase: Codebase, folder: string): unknown[] {
  const toml = (name: string) => codebase.readData(folder + name, 'toml')
  const pyright = (codebase.text(folder + PYRIGHT_FILE) ?? '').slice(0, LARGEST_JSON)
  return [
    field(toml('pyproject.toml'), 'tool'),
    ...PYTEST_FILES.map(toml),
    ...Object.entries(TOOL_FILES).map(([name, tool]) => ({ [tool]: toml(name) })),
    // The parser is recursive, and a real file is never nested this deep.
    { pyright: /[[{]{100}/.test(pyright.replace(/[^[\]{}]/g, '')) ? {} : parseJsonc(pyright) },
  ]
}

function namedInTools(tools: unknown[]): Named[] {
  const valuesAt = (keys: string[]) =>
    tools.flatMap((tool) => keys.map((key) => field(tool, ...key.split('.'))))
  const pairsIn = (keys: string[]) =>
    valuesAt(keys).flatMap((table) =>
      pairsAt(table).filter((pair): pair is Named => typeof pair[1] === 'string'),
    )
  const environments = valuesAt([
    'pyright.executionEnvironments',
    'basedpyright.executionEnvironments',
  ]).flat()
  const roots = [
    ...valuesAt(ROOT_KEYS).flatMap((value) =>
      typeof value === 'string' ? splitPaths(value) : textsAt(value),
    ),
    ...valuesAt(PACKAGE_KEYS).flatMap((value) =>
      textsAt(value).map((path) => parentOf(withoutSlash(path))),
    ),
    ...environments.flatMap((each) => [
      ...textsAt([field(each, 'root')]),
      ...textsAt(each, 'extraPaths'),
    ]),
  ]
  const poetry = valuesAt(['poetry.packages'])
    .flat()
    .flatMap((each): Named[] => {
      const from = textAt(each, 'from')
      return from ? [[textAt(each, 'to') ?? '', from]] : []
    })
  return [
    ...pairsIn(NAME_TO_FOLDER_KEYS),
    ...pairsIn(FOLDER_TO_NAME_KEYS).map(([path, name]): Named => [name, path]),
    ...poetry,
    ...roots.map((path): Named => ['', path]),
  ]
}

function namedInIni(text: string): Named[] {
  const ini = parseIni(text)
  const mapped = (ini.options?.package_dir ?? '').split(/[\n,]/).flatMap((line): Named[] => {
    const [name = '', path] = line.split('=')
    return path === undefined ? [] : [[name.trim(), path.trim()]]
  })
  const roots = INI_ROOT_KEYS.flatMap(([section = '', key = '']) =>
    splitPaths(ini[section]?.[key] ?? ''),
  )
  return [...mapped, ...roots.map((path): Named => ['', path])]
}

/** The script is never run, so only the plain strings in `package_dir={…}` and `find_packages(…)` count. */
function namedInSetupScript(text: string): Named[] {
  return splitLogicalLines(text).flatMap(({ tokens }) => {
    let isInTable = false
    return tokens.flatMap((token, at): Named[] => {
      const next = (distance: number) => tokens[at + distance] ?? ''
      if (token === '{' || token === '}')
        isInTable = token === '{' && /^["']?package_dir/.test(next(-2))
      const [name, path] = isInTable && token === ':' ? [next(-1), next(1)].map(stringOf) : []
      if (name !== undefined && path !== undefined) return [[name, path]]
      const isRoot =
        /^find_(?:namespace_)?packages$/.test(token) || (token === 'where' && next(1) === '=')
      const root = isRoot ? stringOf(next(2)) : undefined
      return root === undefined ? [] : [['', root]]
    })
  })
}

function splitPaths(text: string): string[] {
  return text.split(/[\s,:]+/).filter(Boolean)
}

/** Checkers take a root in which `*` stands for a folder. */
function expandStar(codebase: Codebase, place: string): string[] {
  const [, before, after = ''] = /^((?:[^*]*\/)?)\*{1,2}\/([^*]*)$/.exec(place) ?? []
  if (before === undefined) return [place]
  const names = codebase
    .filesBelow(before)
    .map((path) => path.slice(before.length).split('/', 1)[0])
  return [...new Set(names)].map((name) => `${before}${name}/${after}`)
}
