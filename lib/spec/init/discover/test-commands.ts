import { foldersAbove } from '../../../base/paths.ts'
import { textAt } from './fields.ts'
import type { Repository } from './repository.ts'

/** In each group, the first file that is there and `shows` the pattern gives the command. */
const GROUPS: { name: string; shows?: RegExp; command: string }[][] = [
  [
    { name: 'Cargo.toml', shows: /^\[workspace\]/m, command: 'cargo test --workspace' },
    { name: 'Cargo.toml', command: 'cargo test' },
  ],
  [{ name: 'go.mod', command: 'go test ./...' }],
  [
    { name: 'pytest.ini', command: 'pytest' },
    { name: 'pyproject.toml', shows: /^\[tool\.pytest/m, command: 'pytest' },
    { name: 'setup.cfg', shows: /^\[tool:pytest\]/m, command: 'pytest' },
    { name: 'conftest.py', command: 'pytest' },
    { name: 'tests/conftest.py', command: 'pytest' },
  ],
  [{ name: 'tox.ini', shows: /^\[testenv/m, command: 'tox' }],
  [{ name: 'noxfile.py', command: 'nox' }],
  [{ name: 'pom.xml', command: 'mvn test' }],
  [{ name: 'gradlew', command: './gradlew test' }],
  [{ name: 'mix.exs', command: 'mix test' }],
  [{ name: 'Rakefile', shows: /Rake::TestTask|^task :?test\b/m, command: 'rake test' }],
  [{ name: '.rspec', command: 'rspec' }],
  ['phpunit.xml', 'phpunit.xml.dist'].map((name) => ({ name, command: 'phpunit' })),
  [{ name: 'CMakeLists.txt', shows: /enable_testing|include\(CTest\)/i, command: 'ctest' }],
  [{ name: 'justfile', shows: /^test\b.*:/m, command: 'just test' }],
  ['test', 'tests', 'check'].map((target) => ({
    name: 'Makefile',
    shows: new RegExp(`^${target} *:(?!=)`, 'm'),
    command: `make ${target}`,
  })),
]

const PACKAGE_MANAGERS = [
  { name: 'pnpm-workspace.yaml', command: 'pnpm test' },
  { name: 'pnpm-lock.yaml', command: 'pnpm test' },
  { name: 'yarn.lock', command: 'yarn test' },
  { name: 'bun.lock', command: 'bun run test' },
]

/** What `npm init` writes. */
const NO_TEST = /no test specified/

/** The test commands that the files in `folder` show. */
export function testCommandsIn(repository: Repository, folder: string) {
  const seen = GROUPS.flatMap(
    (rows) =>
      rows.find(({ name, shows }) =>
        shows ? shows.test(repository.text(folder + name) ?? '') : repository.has(folder + name),
      ) ?? [],
  )
  return [...testScriptIn(repository, folder), ...seen].map(({ name, command }) => ({
    command,
    cwd: folder || '.',
    seen_in: folder + name,
  }))
}

function testScriptIn(repository: Repository, folder: string) {
  const script = textAt(repository.data(`${folder}package.json`, 'json'), 'scripts', 'test')
  if (!script || NO_TEST.test(script)) return []
  const [manager] = [folder, ...foldersAbove(folder), ''].flatMap((above) =>
    PACKAGE_MANAGERS.filter(({ name }) => repository.has(above + name)),
  )
  return [{ name: 'package.json', command: manager?.command ?? 'npm test' }]
}
