/** How a CI job installs the project's own packages, so that its checks can run. */
import { foldersAbove } from '../../../base/files/paths.ts'
import type { Check } from '../../../base/project/checks-files.ts'
import { packageManagerOf, packageManifestIn } from '../../../base/project/scripts.ts'
import { shellCommand } from '../../../base/text/text.ts'
import type { Files } from '../files.ts'
import { isWorkspace } from '../npm.ts'
import { PYTHON_INSTALLERS, PYTHON_TOOLS } from '../python.ts'

export type Toolchain = 'node' | 'python' | 'go' | 'rust' | 'maven' | 'gradle' | 'ruby' | 'php'

export interface Packages {
  toolchains: Set<Toolchain>
  /** Lines of shell, to run in the project's root. */
  commands: string[]
  /** A folder to add to PATH, from the root. */
  programFolder?: string
  nodeVersion: number
  hasSubmodules: boolean
}

interface Place {
  project: Files
  folder: string
  checks: Check[]
  /** Python's virtual environment, from `folder`. */
  environment: string
}

interface Install {
  /** Installs the package manager itself. */
  tool?: string
  command: string
}

const NODE_VERSION = 22
const OLDEST_NODE_VERSION = 20

const IN_MISE = /^\s*node(?:js)?\s*=\s*(?:\[|\{\s*version\s*=)?\s*["']v?(\d+)/m

/** Where version managers keep the project's version of Node. */
const NODE_VERSION_FILES: [path: string, major: RegExp][] = [
  ['.nvmrc', /^\s*v?(\d+)/m],
  ['.node-version', /^\s*v?(\d+)/m],
  ['.tool-versions', /^\s*node(?:js)?[ \t]+v?(\d+)/m],
  ['mise.toml', IN_MISE],
  ['.mise.toml', IN_MISE],
  ['package.json', /"volta"\s*:\s*\{[^}]*"node"\s*:\s*"(\d+)/],
]

/** Each gives nothing for a folder that has no such packages, or that a workspace above it covers. */
const INSTALLERS: Record<Toolchain, (place: Place) => Install | undefined> = {
  node: installNodePackages,
  python: installPythonPackages,
  go: ({ project, folder }) =>
    project.has(`${folder}go.mod`) ? { command: 'go mod download' } : undefined,
  rust: (place) =>
    isOutermost(place, 'Cargo.toml') || has(place, 'Cargo.lock')
      ? { command: 'cargo fetch' }
      : undefined,
  // Maven and Gradle download some of what tests need only when they run one.
  maven: (place) =>
    isOutermost(place, 'pom.xml')
      ? {
          command: `${has(place, 'mvnw') ? './mvnw' : 'mvn'} --batch-mode test -Dmaven.test.failure.ignore`,
        }
      : undefined,
  gradle: (place) =>
    ['gradlew', 'settings.gradle', 'settings.gradle.kts'].some((name) => has(place, name))
      ? {
          command: `${has(place, 'gradlew') ? './gradlew' : 'gradle'} --no-daemon --continue test || true`,
        }
      : undefined,
  ruby: (place) => (has(place, 'Gemfile') ? { command: 'bundle install' } : undefined),
  php: (place) =>
    has(place, 'composer.json') ? { command: 'composer install --no-interaction' } : undefined,
}

/** `python` is the project's setting of that name. */
export function findPackages(
  project: Files,
  folders: string[],
  checks: Check[],
  python?: string | null,
): Packages {
  const rootEnvironment = /^(\.?\w+)\/bin\/python[\d.]*$/.exec(python ?? '')?.[1] ?? '.venv'
  // GitHub would evaluate such a name, even in quotes.
  const found = folders
    .filter((folder) => !/\$\{\{|[\p{Cc}]/u.test(folder))
    .flatMap((folder) =>
      Object.entries(INSTALLERS).flatMap(([toolchain, find]) => {
        const environment = folder === '' ? rootEnvironment : '.venv'
        const install = find({ project, folder, checks, environment })
        return install ? { ...install, folder, toolchain: toolchain as Toolchain } : []
      }),
    )
  const hasRootEnvironment = found.some(
    ({ toolchain, folder }) => toolchain === 'python' && !folder,
  )
  return {
    toolchains: new Set(found.map(({ toolchain }) => toolchain)),
    commands: [
      ...new Set(found.flatMap(({ tool }) => tool ?? [])),
      ...found.map(({ folder, command }) =>
        folder ? `(${shellCommand(['cd', `./${folder}`])} && ${command})` : command,
      ),
    ],
    programFolder: hasRootEnvironment ? `${rootEnvironment}/bin` : undefined,
    nodeVersion: chooseNodeVersion(project),
    hasSubmodules: project.has('.gitmodules'),
  }
}

function installNodePackages(place: Place): Install | undefined {
  const { project, folder } = place
  const lockfile = [
    'pnpm-lock.yaml',
    'yarn.lock',
    'bun.lock',
    'bun.lockb',
    'npm-shrinkwrap.json',
    'package-lock.json',
  ].find((name) => has(place, name))
  const isMember = listFoldersAbove(folder).some((above) => isWorkspace(project, above))
  if (!has(place, 'package.json') || (isMember && !lockfile)) return undefined
  const manager =
    lockfile === 'bun.lockb'
      ? 'bun'
      : lockfile?.endsWith('.json')
        ? 'npm'
        : packageManagerOf(project, folder)
  const locked = project.text(`${folder}${lockfile}`) ?? ''
  if (manager === 'npm') {
    // npm 12 refuses packages from Git unless told otherwise, and earlier releases ignore the flag.
    const allowGit = /"resolved": *"git/.test(locked) ? ' --allow-git=all' : ''
    return { command: lockfile ? `npm ci${allowGit}` : 'npm install --no-package-lock' }
  }
  const isModernYarn = manager === 'yarn' && /^__metadata:/m.test(locked)
  const frozen = !lockfile ? '' : isModernYarn ? ' --immutable' : ' --frozen-lockfile'
  // Checks run offline with an empty home folder, so Corepack could not give them the package manager.
  const named = `${packageManifestIn(project, folder).packageManager}`
  const version = RegExp(`^${manager}(@\\d[\\w.-]*)`).exec(named)?.[1] ?? ''
  const name = isModernYarn ? '@yarnpkg/cli-dist' : manager
  // Bun's package gets its program from an install script, which npm 12 runs only if it is allowed.
  const allowScript = manager === 'bun' ? ' --allow-scripts=bun' : ''
  return {
    tool: `npm install --global --force${allowScript} ${name}${version}`,
    command: `${manager} install${frozen}`,
  }
}

function installPythonPackages(place: Place): Install | undefined {
  const { project, folder, checks, environment } = place
  const locked = PYTHON_INSTALLERS.find(({ name }) => has(place, name))
  const settings = project.text(`${folder}pyproject.toml`) ?? ''
  if (locked) {
    const members =
      settings.includes('[tool.uv.workspace]') && locked.program === 'uv' ? ' --all-packages' : ''
    return { tool: `pipx install ${locked.program}`, command: locked.command + members }
  }
  const isCovered = listFoldersAbove(folder).some((above) =>
    PYTHON_INSTALLERS.some(({ name }) => project.has(above + name)),
  )
  const lists = project.files
    .filter((path) => path.startsWith(folder))
    .map((path) => path.slice(folder.length))
    .filter((path) => /^(?:(?:dev|test)[-_])?requirements(?:[-_/](?:dev|tests?))?\.txt$/.test(path))
  const isPackage = has(place, 'setup.py') || /^\[(?:project|build-system)\]/m.test(settings)
  const tools = PYTHON_TOOLS.filter((tool) => checks.some(({ argv }) => argv.includes(tool)))
  const isPython = isPackage || lists.length > 0 || (folder === '' && tools.length > 0)
  if (isCovered || !isPython) return undefined
  const extras = listTestKeys(settings, 'project.optional-dependencies')
  const wanted = [
    ...lists.flatMap((list) => ['-r', list]),
    ...(isPackage ? ['-e', extras.length > 0 ? `.[${extras}]` : '.'] : []),
    ...listTestKeys(settings, 'dependency-groups').flatMap((group) => ['--group', group]),
    ...tools,
  ]
  const pip = `${environment}/bin/python -m pip install`
  const create = `python3 -m venv --upgrade-deps ${environment} && echo '*' > ${environment}/.gitignore`
  return { command: `${create} && ${pip} ${shellCommand(wanted)}` }
}

/** The lists of packages, in one table of pyproject.toml, that tests and linters usually need. */
function listTestKeys(settings: string, table: string): string[] {
  const section = settings.split(/^(?=\[[\w.-]+\])/m).find((each) => each.startsWith(`[${table}]`))
  return section?.match(/^(?:dev|tests?|testing|lint|typing)(?= *=)/gm) ?? []
}

/** The project's own major version, if Concorde runs on it. */
function chooseNodeVersion(project: Files): number {
  const [named = 0] = NODE_VERSION_FILES.flatMap(
    ([path, pattern]) => pattern.exec(project.text(path) ?? '')?.[1] ?? [],
  ).map(Number)
  if (named >= OLDEST_NODE_VERSION) return named
  // `engines` gives the oldest version that works, so it can only raise the default.
  const oldest = /"engines"\s*:\s*\{[^}]*"node"\s*:\s*"[>=^~v ]*(\d+)/.exec(
    project.text('package.json') ?? '',
  )
  return Math.max(NODE_VERSION, Number(oldest?.[1] ?? 0))
}

function has({ project, folder }: Place, name: string): boolean {
  return project.has(folder + name)
}

function isOutermost(place: Place, name: string): boolean {
  return (
    has(place, name) &&
    !listFoldersAbove(place.folder).some((above) => place.project.has(above + name))
  )
}

function listFoldersAbove(folder: string): string[] {
  return [...foldersAbove(folder), ''].filter((above) => above !== folder)
}
