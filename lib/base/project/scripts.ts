/** Finds a project's own test, lint and type commands. `init` lists the tests, and `setup` tries them all. */

import { foldersAbove } from '../files/paths.ts'
import { isObject, jsonOrUndefined } from '../json/json.ts'

export type CommandKind = 'test' | 'lint' | 'types'

export interface ProjectFiles {
  files: string[]
  has(path: string): boolean
  text(path: string): string | undefined
}

export interface ProjectCommand {
  kind: CommandKind
  /** As a person would type it in the folder. Its words hold no space. */
  command: string
  /** The file that shows it. */
  seenIn: string
  /** The script of package.json that it runs. */
  script?: string
}

interface Sign {
  name: string
  /** What the file must hold. Without it, the file only has to be there. */
  shows?: RegExp
  command: string
}

const signs = (command: string, files: Record<string, RegExp | true>): Sign[] =>
  Object.entries(files).map(([name, shows]) => {
    return { name, command, shows: shows === true ? undefined : shows }
  })

const makeTargets = (...targets: string[]) =>
  targets.flatMap((target) =>
    signs(`make ${target}`, { Makefile: RegExp(`^${target} *:(?!=)`, 'm') }),
  )

const PYTEST = /^[^#\n]*\bpytest\b/m

/** In each group, the first sign that is there gives the command. */
const GROUPS: Record<CommandKind, Sign[][]> = {
  test: [
    [
      ...signs('cargo test --workspace', { 'Cargo.toml': /^\[workspace\]/m }),
      ...signs('cargo test', { 'Cargo.toml': true }),
    ],
    signs('go test ./...', { 'go.mod': true }),
    signs('pytest', {
      'pytest.ini': true,
      'pyproject.toml': PYTEST,
      'setup.cfg': PYTEST,
      'conftest.py': true,
      'tests/conftest.py': true,
      'tox.ini': PYTEST,
      'setup.py': PYTEST,
      'requirements.txt': PYTEST,
      'requirements-dev.txt': PYTEST,
      'requirements-test.txt': PYTEST,
    }),
    signs('tox', { 'tox.ini': /^\[testenv/m }),
    signs('nox', { 'noxfile.py': true }),
    [...signs('./mvnw test', { mvnw: true }), ...signs('mvn test', { 'pom.xml': true })],
    [
      ...signs('./gradlew test', { gradlew: true }),
      ...signs('gradle test', { 'settings.gradle': true, 'settings.gradle.kts': true }),
    ],
    signs('mix test', { 'mix.exs': true }),
    signs('rake test', { Rakefile: /Rake::TestTask|^task :?test\b/m }),
    signs('rspec', { '.rspec': true }),
    signs('phpunit', { 'phpunit.xml': true, 'phpunit.xml.dist': true }),
    signs('ctest', { 'CMakeLists.txt': /enable_testing|include\(CTest\)/i }),
    signs('just test', { justfile: /^test\b.*:/m }),
    makeTargets('test', 'tests', 'check'),
  ],
  lint: [
    signs('cargo clippy', {
      'clippy.toml': true,
      '.clippy.toml': true,
      'Cargo.toml': /^\[(?:workspace\.)?lints\.clippy\]/m,
    }),
    signs('cargo fmt --check', { 'rustfmt.toml': true, '.rustfmt.toml': true }),
    signs('go vet ./...', { 'go.mod': true }),
    signs('golangci-lint run', { '.golangci.yml': true, '.golangci.yaml': true }),
    signs('ruff check', {
      'ruff.toml': true,
      '.ruff.toml': true,
      'pyproject.toml': /^\[tool\.ruff\b/m,
    }),
    signs('ruff format --check', {
      'pyproject.toml': /^\[tool\.ruff\.format\]/m,
      'ruff.toml': /^\[format\]/m,
      '.pre-commit-config.yaml': /^[^#\n]*id: *ruff-format\b/m,
    }),
    signs('flake8', { '.flake8': true, 'setup.cfg': /^\[flake8\]/m, 'tox.ini': /^\[flake8\]/m }),
    makeTargets('lint'),
  ],
  types: [
    signs('mypy', {
      'mypy.ini': true,
      '.mypy.ini': true,
      'pyproject.toml': /^\[tool\.mypy\]/m,
      'setup.cfg': /^\[mypy\]/m,
    }),
    signs('pyright', { 'pyrightconfig.json': true, 'pyproject.toml': /^\[tool\.pyright\]/m }),
    makeTargets('typecheck', 'type-check'),
  ],
}

/** The same for the scripts of package.json, by name. */
const SCRIPTS: Record<CommandKind, string[][]> = {
  test: [['test', 'test:ci', 'test:unit']],
  lint: [
    ['lint', 'lint:check', 'lint:ci'],
    ['format:check', 'check:format', 'fmt:check', 'prettier:check'],
  ],
  types: [
    [
      ...['typecheck', 'type-check', 'check-types', 'check:types'],
      ...['test:types', 'lint:types', 'types', 'tsc'],
    ],
  ],
}

/** What `npm init` writes, and any other script that only prints. */
const DOES_NOTHING = /^\s*(?:(?:echo\b[^&|;]*|exit \d|true|:)(?:&&|;)?\s*)*$/

const PACKAGE_MANAGERS = [
  { name: 'pnpm-workspace.yaml', program: 'pnpm' },
  { name: 'pnpm-lock.yaml', program: 'pnpm' },
  { name: 'yarn.lock', program: 'yarn' },
  { name: 'bun.lock', program: 'bun' },
]

/** The commands of one kind that the files in `folder` show. A folder ends in `/`, or is `''`. */
export function commandsIn(project: ProjectFiles, folder: string, kind: CommandKind) {
  const isThere = ({ name, shows }: Sign) =>
    shows ? shows.test(project.text(folder + name) ?? '') : project.has(folder + name)
  const seen = GROUPS[kind]
    .flatMap((group) => group.find(isThere) ?? [])
    .map(({ name, command }): ProjectCommand => ({ kind, command, seenIn: folder + name }))
  const hasRunner = seen.some(({ command }) => ['pytest', 'tox', 'nox'].includes(command))
  const unconfigured = kind === 'test' && !hasRunner ? pythonTestsIn(project, folder) : []
  return [...scriptCommands(project, folder, kind), ...seen, ...unconfigured]
}

/** pytest needs no settings, and runs the tests of unittest too. */
function pythonTestsIn(project: ProjectFiles, folder: string): ProjectCommand[] {
  const isProject = ['pyproject.toml', 'setup.py'].some((name) => project.has(folder + name))
  if (folder !== '' && !isProject) return []
  const isTest = (path: string) =>
    path.startsWith(folder) && /^(?:tests?\/)?test_\w+\.py$/.test(path.slice(folder.length))
  const seenIn = project.files.find(isTest)
  return seenIn ? [{ kind: 'test', command: 'pytest', seenIn }] : []
}

function scriptCommands(
  project: ProjectFiles,
  folder: string,
  kind: CommandKind,
): ProjectCommand[] {
  const scripts = scriptsIn(project, folder)
  const names = SCRIPTS[kind].flatMap(
    (group) => group.find((name) => !DOES_NOTHING.test(scripts.get(name) ?? '')) ?? [],
  )
  // Many projects check their types only while they build.
  const isBuild =
    kind === 'types' && names.length === 0 && /\btsc\b/.test(scripts.get('build') ?? '')
  return (isBuild ? ['build'] : names).map((script) => {
    const command = scriptCommand(packageManagerOf(project, folder), script)
    return { kind, command, seenIn: `${folder}package.json`, script }
  })
}

export function scriptCommand(manager: string, script: string): string {
  // `bun test` is Bun's own test runner.
  return script === 'test' && manager !== 'bun' ? `${manager} test` : `${manager} run ${script}`
}

export function packageManifestIn(project: ProjectFiles, folder: string): Record<string, unknown> {
  const manifest = jsonOrUndefined(project.text(`${folder}package.json`) ?? '')
  return isObject(manifest) ? manifest : {}
}

export function scriptsIn(project: ProjectFiles, folder: string): Map<string, string> {
  const { scripts } = packageManifestIn(project, folder)
  const entries = Object.entries(isObject(scripts) ? scripts : {})
  return new Map(
    entries.flatMap(([name, text]) => (typeof text === 'string' ? [[name, text]] : [])),
  )
}

/** By the nearest lockfile, or else the nearest `packageManager` field. */
export function packageManagerOf(project: ProjectFiles, folder: string): string {
  for (const above of [folder, ...foldersAbove(folder), '']) {
    const locked = PACKAGE_MANAGERS.find(({ name }) => project.has(above + name))?.program
    const named = /^(?:pnpm|yarn|bun)(?=@)/.exec(
      `${packageManifestIn(project, above).packageManager}`,
    )
    const manager = locked ?? named?.[0]
    if (manager) return manager
  }
  return 'npm'
}
