/** The project's own tools must not trip over what the installer leaves, nor break it. */
import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { parse as parseYaml } from 'yaml'
import { CHECKOUT, DISPATCHER } from '../support/concorde.js'
import { Project, projectWith } from '../support/project.js'
import { contentsOf, release, SKILL } from '../support/releases.js'
import t from '../support/tap.js'

const BIOME = join(CHECKOUT, 'node_modules/.bin/biome')

function adopt(project) {
  const input = project.install().concorde(['init', '--propose', '--discover']).stdout
  project.concorde(['init', '--apply', '--proposal', '-'], { input })
  return project.commit()
}

// verifies: scenario.distribution.tools
t.test('node --test finds no test, and no script lies where a linter looks', async (t) => {
  const project = new Project(t).install()
  t.match(project.run(['node', '--test']), { status: 0, stdout: /^. tests 0$/m })
  const found = project.run([
    'find',
    '.concorde',
    '-name',
    'node_modules',
    '-prune',
    '-o',
    '-print',
  ])
  const paths = found.stdout.split('\n')
  t.ok(paths.includes('.concorde/bin/concorde'))
  t.strictSame(
    paths.filter((path) => /\.[cm]?[jt]s$|package\.json$/.test(path)),
    [],
  )
})

t.test('Biome passes on all that install and init write, its own settings too', async (t) => {
  const listed = { files: { includes: ['**', '!dist'] }, formatter: { lineWidth: 200 } }
  for (const settings of [{}, { formatter: { indentStyle: 'space' } }, listed]) {
    const project = new Project(t).write({
      'biome.json': settings,
      '.mcp.json': { mcpServers: { other: { command: 'x' } } },
      'src/a.js': 'export const a = 1\n',
    })
    project.run([BIOME, 'check', '--write'])
    adopt(project).git('worktree', 'add', '--quiet', '.claude/worktrees/open')
    const judged = () => project.run([BIOME, 'ci', '--colors=off', '--error-on-warnings'])
    t.match(judged(), { status: 0, stderr: /^Checked 3 files/ })
    project.write({ 'src/a.js': 'export   const a = 1\n' })
    t.equal(judged().status, 1, "the project's own files are still judged")
  }
})

const SETTINGS = {
  'as usually saved': {
    '.prettierignore': 'dist\n',
    '.npmignore': 'test/',
    '.markdownlint-cli2.yaml': "ignores:\n  - 'test/**'\n\nnoProgress: true\n",
    'biome.json': '{\n\t"files": {\n\t\t"includes": ["**", "!.claude/worktrees"]\n\t}\n}\n',
  },
  'saved on Windows, with comments': {
    '.prettierignore': '\ufeffdist\r\n',
    '.markdownlint-cli2.yaml': '# Ours\r\nnoProgress: true',
    'biome.jsonc':
      '\ufeff{\r\n  "files": {\r\n    "ignore": [\r\n      // Built\r\n      "dist"\r\n    ]\r\n  }\r\n}',
    'dprint.json': '{\r\n  "excludes": []\r\n}\r\n',
  },
  'only named in package.json': {
    'package.json': { devDependencies: { prettier: '3', 'markdownlint-cli2': '0' } },
  },
}

for (const [kind, files] of Object.entries(SETTINGS)) {
  t.test(
    `the ignore lists of tools ${kind} gain our rules once, and lose them again`,
    async (t) => {
      const project = new Project(t).write(files)
      const before = contentsOf(project)
      const { amended } = project.install('--parts', 'spec').readJson('.concorde/install.json')
      const lists = amended.filter(
        (path) => !['.gitignore', '.mcp.json', 'CLAUDE.md'].includes(path),
      )
      t.equal(lists.length, Math.max(2, Object.keys(files).length))
      for (const path of lists) t.match(project.read(path), /\.concorde\b.*specs.*md\.json/s, path)
      for (const path of lists.filter((each) => each.endsWith('.yaml'))) {
        t.equal(parseYaml(project.read(path)).ignores[0], '.concorde/**')
      }
      t.equal(project.commit().install('--parts', 'spec').status(), '')
      project.concorde(['uninstall'])
      t.strictSame(contentsOf(project), before)
    },
  )
}

t.test("rules never hide the project's own files, from its tools or from Git", async (t) => {
  const project = new Project(t)
    .write({ 'specs/a.spec.js': '', 'CLAUDE.md': '# Ours\n', '.prettierrc': {}, '.gitignore': '' })
    .link('.npmignore', '.gitignore')
  const rules = adopt(project).install().read('.prettierignore').split('\n')
  t.ok(rules.includes('/concorde-specs/') && rules.includes('/.mcp.json'))
  t.notOk(rules.includes('/specs/') || rules.includes('/CLAUDE.md'))
  t.match(project.read('CLAUDE.md'), /prettier-ignore-start.*## Concorde.*prettier-ignore-end/s)
  t.equal(project.git('ls-files', '.concorde/config.json'), '.concorde/config.json')
})

t.test(
  'a package without a list of files leaves out .concorde/, and doctor tells of the rest',
  async (t) => {
    const manifest = { name: 'p', version: '1.0.0', scripts: { test: 'jest' } }
    const project = new Project(t).write({ 'package.json': manifest }).install('--parts', 'spec')
    const [{ files }] = project.run(['npm', 'pack', '--dry-run', '--json', '--offline']).json
    t.strictSame(files.map(({ path }) => path).sort(), [
      SKILL,
      '.mcp.json',
      'CLAUDE.md',
      'package.json',
    ])
    const advice = () => project.concorde(['doctor']).json.checks.find(({ id }) => id === 'tools')
    t.match(advice().findings, [{ fix: /"files"/ }], 'without tasks there are no worktrees')
    project.install('--parts', 'coordination')
    t.match(advice().findings, [{ fix: /modulePathIgnorePatterns/ }, { fix: /"files"/ }])
    const jest = { modulePathIgnorePatterns: ['<rootDir>/.claude/worktrees/'] }
    project.write({ 'package.json': { ...manifest, private: true, jest } })
    t.equal(advice().status, 'ok')
  },
)

// verifies: scenario.distribution.reformatted
t.test(
  'after a formatter has rewritten every file, all works and nothing is put back',
  async (t) => {
    const project = projectWith(t, { modules: { a: {} } })
    const tracked = project.git('ls-files', '.concorde', '.claude', '.mcp.json', 'CLAUDE.md')
    for (const path of tracked.split('\n')) {
      const text = project.read(path)
      if (path.endsWith('.json'))
        project.write({ [path]: JSON.stringify(JSON.parse(text), null, '\t') })
      if (path.endsWith('.md'))
        project.write({ [path]: text.replace(/^- /gm, '* ').replace(/, /g, ',\n') })
    }
    t.match(project.status(), /protocol\/manifest\.json.*protocol\/writing\.md/s)
    project.commit()
    t.equal(project.concorde(['modules']).status, 0)
    t.equal(
      project.concorde(['doctor']).json.checks.find(({ id }) => id === 'protocol').status,
      'ok',
    )
    t.equal(project.install().status(), '')
    t.equal(project.concorde(['update'], { program: DISPATCHER }).json.update, null)
    t.equal(project.status(), '')
    project.concorde(['uninstall'])
    t.strictSame(readdirSync(project.root).sort(), ['.concorde', '.git', 'specs'])
  },
)

t.test('the skill is installed through a link that stays in the project', async (t) => {
  for (const files of [{ '.agents/skills/x/SKILL.md': '' }, {}]) {
    const project = new Project(t).write(files).link('.claude/skills', '../.agents/skills')
    t.equal(adopt(project).concorde(['spec-validation']).status, 0)
    t.match(project.read(SKILL), /name: concorde/)
    t.ok(project.concorde(['uninstall']).json.removed.includes('.agents/skills/concorde/SKILL.md'))
    t.strictSame(
      readdirSync(project.path('.claude/skills')),
      Object.keys(files).map(() => 'x'),
    )
  }
  const leaving = new Project(t).link('.claude/skills', '../../home')
  t.match(leaving.concorde(['install']).json.error, { code: 'install_failed' })
})

t.test('bundles at the top of the framework, as 0.1.0 has them, give way to a link', async (t) => {
  const project = new Project(t).write({ '.concorde/framework/dist/bin/old.cjs': '' })
  release(t).concorde(['install', project.root, '--parts', 'spec'])
  t.notOk(project.has('.concorde/framework/dist/bin/old.cjs'))
  t.equal(project.run(['node', '.concorde/framework/dist/bin/concorde.cjs', '--version']).status, 0)
})
