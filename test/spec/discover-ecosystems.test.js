import t from '../support/tap.js'
import { adopt, outline, repositoryOf } from './discovery.js'
import { emptyFiles } from './grants.js'

const json = (value) => JSON.stringify(value, null, 2)
const crate = (name, rest = '') => `[package]\nname = "${name}"\n${rest}`

const REPOSITORIES = {
  'npm workspaces': {
    files: {
      'package.json': json({
        name: 'shop',
        workspaces: ['./packages/*/', 'packages/api/plugins/*', 'examples/*', '!packages/old'],
        scripts: { test: 'tap' },
      }),
      'packages/api/package.json': json({
        name: '@shop/api',
        dependencies: { '@shop/core': '*', express: '4', '@shop/api': '*' },
        scripts: { test: 'echo "Error: no test specified" && exit 1' },
      }),
      'packages/api/plugins/tax/package.json': json({ peerDependencies: { '@shop/api': '*' } }),
      'packages/api/starter/package.json': json({ name: 'not-listed' }),
      'packages/core/package.json': json({ name: '@shop/core', scripts: { test: 'tap' } }),
      'packages/core/test/fixtures/a/package.json': '{ broken on purpose',
      'packages/old/package.json': json({ name: 'old' }),
      'examples/basic/package.json': json({ name: 'basic' }),
    },
    modules: [
      'api packages/api/ uses core',
      'tax packages/api/plugins/tax/ in api uses api',
      'core packages/core/',
    ],
    commands: ['npm test in .', 'npm test in packages/core/'],
    notes: [{ path: 'package.json', message: /1 member .* examples\/basic\// }],
  },
  'pnpm workspaces': {
    files: {
      'pnpm-workspace.yaml': "packages:\n  - 'libs/**' # all\n  - docs\n",
      'docs/package.json': json({ name: 'site', dependencies: { kit: 'workspace:@x/ui@*' } }),
      'libs/ui/package.json': json({ name: '@x/ui', devDependencies: { d: 'link:../deep/db' } }),
      'libs/ui/esm/package.json': json({ type: 'module' }),
      'libs/deep/db/package.json': json({ name: 'db', scripts: { test: 'vitest' } }),
    },
    modules: ['site docs/ uses ui', 'db libs/deep/db/', 'ui libs/ui/ uses db'],
    commands: ['pnpm test in libs/deep/db/'],
  },
  'Cargo members': {
    files: {
      'Cargo.toml': `[workspace]\nmembers = ["crates/*"]\nexclude = ["crates/old"]
[workspace.dependencies]\nbase = { package = "shop_core", path = "crates/core" }\n`,
      'crates/cli/Cargo.toml': crate(
        'cli',
        `[dependencies]\nbase.workspace = true\nlog = "0.4"
[target.'cfg(unix)'.dependencies]\nsys = { path = "../../sys" }\n`,
      ),
      'crates/core/Cargo.toml': crate('shop_core'),
      'crates/log/Cargo.toml': crate('log'),
      'crates/old/Cargo.toml': crate('old'),
      'sys/Cargo.toml': crate('sys'),
    },
    modules: [
      'cli crates/cli/ uses shop-core sys',
      'shop-core crates/core/',
      'log crates/log/',
      'sys sys/',
    ],
    commands: [
      'cargo test --workspace in .',
      ...['crates/cli/', 'crates/core/', 'crates/log/', 'sys/'].map((at) => `cargo test in ${at}`),
    ],
  },
  'Go modules and packages': {
    files: {
      'go.mod': 'module example.com/shop\n\nrequire example.com/shop/api/v2 v2.0.0 // ours\n',
      'api/go.mod': 'module example.com/shop/api/v2\n',
      'sdk/go.mod': `module "example.com/shop/sdk"\nrequire (\n\texample.com/shop v1.0.0
\texample.com/shop/api/v2 v2.0.0 // indirect\n)\n`,
      'internal/cart/testdata/go.mod': 'module sample\n',
      ...emptyFiles(['cmd/shopd/main.go', 'internal/cart/a.go', 'internal/tax/a.go']),
      ...emptyFiles(['vendor/x/a.go', 'main.go']),
    },
    rootUses: ['module.api'],
    modules: [
      'api api/',
      'shopd cmd/shopd/',
      'cart internal/cart/',
      'tax internal/tax/',
      'sdk sdk/ uses project',
    ],
    commands: ['.', 'api/', 'sdk/'].map((at) => `go test ./... in ${at}`),
  },
  'Python projects beside a front end': {
    files: {
      'api/pyproject.toml': `[project]\nname = "shop-api"\ndependencies = ["Shop_Core[x]>=1", "web"]
[tool.pytest.ini_options]\n`,
      'core/pyproject.toml': '[tool.poetry]\nname = "shop.core"\n',
      'core/shop/setup.py': 'def setup(): pass\n',
      'legacy/setup.py': 'from setuptools import setup\n',
      'web/package.json': json({ name: 'web' }),
      Makefile: 'check := no\ntest:\n\tpytest\n',
    },
    modules: ['shop-api api/ uses shop-core', 'shop-core core/', 'legacy legacy/', 'web web/'],
    commands: ['make test in .', 'pytest in api/'],
  },
  'one Python package': {
    files: emptyFiles([
      ...['shop/__init__.py', 'shop/cart/__init__.py', 'shop/utils/__init__.py', 'docs/conf.py'],
      ...['tests/unit/test_cart.py', 'tests/cart/a.py', 'tests/utils/fakes.py', 'tests/cart.json'],
      ...['shop/services/mail/a.py', 'shop/services/sms/a.py'],
    ]),
    modules: [
      'cart shop/cart/ tests/cart/ tests/unit/test_cart.py',
      'services shop/services/',
      'utils shop/utils/',
    ],
  },
  'Maven, with its tests in a mirror of the source': {
    files: emptyFiles([
      'pom.xml',
      'plugin/pom.xml',
      ...['cart/Cart', 'tax/Tax'].map((name) => `src/main/java/com/example/${name}.java`),
      'src/test/java/com/example/cart/CartTest.java',
    ]),
    modules: [
      'plugin plugin/',
      'cart src/main/java/com/example/cart/ src/test/java/com/example/cart/',
      'tax src/main/java/com/example/tax/',
    ],
    commands: ['mvn test in .', 'mvn test in plugin/'],
  },
  'Gradle, with a subproject that has no script': {
    files: {
      'settings.gradle.kts': 'include("app", ":libs:core", "unused", "examples")',
      'app/build.gradle.kts': 'dependencies { api(project(":libs:core")); api(projects.unused) }',
      'app/src/main/java/app/App.java': 'package app; class App extends core.Base {}',
      'libs/core/src/main/java/core/Base.java': 'package core; class Base {}',
      'unused/src/main/java/Unused.java': '',
    },
    modules: ['app app/ uses core', 'core libs/core/', 'unused unused/'],
    commands: ['gradle test in .'],
  },
  'one crate, whose modules have a file beside their folder': {
    files: {
      'Cargo.toml': crate('shop'),
      'src/cart.rs': 'mod line; use crate::tax::rate;',
      'src/lib.rs': 'mod cart; mod tax;',
      'src/tax/mod.rs': 'pub mod rate;',
      ...emptyFiles(['src/cart/line.rs', 'src/tax/rate.rs']),
    },
    modules: ['cart src/cart/ uses tax', 'tax src/tax/'],
    commands: ['cargo test in .'],
  },
  'a gem that ships an npm package': {
    files: { 'view/view.gemspec': '', 'view/package.json': json({ name: '@shop/ujs' }) },
    modules: ['view view/'],
  },
  'no manifest': {
    files: emptyFiles(['src/main.c', 'src/net/a.c', 'src/build/a.c', 'scripts/a.sh', 'art/a.png']),
    modules: ['build src/build/', 'net src/net/'],
  },
  'a folder that holds most of the source': {
    files: emptyFiles(['src/pay/a.js', 'src/pay/card/a.js', 'src/pay/cash/a.js', 'src/tax/a.js']),
    modules: [
      'pay src/pay/',
      'card src/pay/card/ in pay',
      'cash src/pay/cash/ in pay',
      'tax src/tax/',
    ],
  },
  'a folder with one subfolder': {
    files: emptyFiles(['src/pay/a.js', 'src/pay/card/a.js', 'src/tax/a.js']),
    modules: ['pay src/pay/', 'tax src/tax/'],
  },
  'no source': { files: { 'README.md': 'Soon.' }, modules: [] },
}

const asWindowsSaves = (text) => text && `\ufeff${text.replaceAll('\n', '\r\n')}`

for (const [title, expected] of Object.entries(REPOSITORIES)) {
  t.test(title, async (t) => {
    const { files, modules, rootUses = [], commands = [], notes = [] } = expected
    const project = repositoryOf(t, files)
    const propose = () => project.concorde(['init', '--propose', '--discover']).json.result
    const clean = propose()
    for (const [path, text] of Object.entries(files))
      project.write({ [path]: asWindowsSaves(text) })

    const proposal = adopt(t, project)
    t.strictSame(proposal, clean, 'a BOM and CRLF change nothing')
    t.strictSame(outline(proposal), modules)
    t.strictSame(proposal.modules[0].uses, rootUses)
    t.strictSame(
      proposal.test_commands.map(({ command, cwd }) => `${command} in ${cwd}`),
      commands,
    )
    t.equal(proposal.notes.length, notes.length)
    t.match(proposal.notes, notes)
  })
}
