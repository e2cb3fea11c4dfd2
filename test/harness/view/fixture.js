import { once } from 'node:events'
import { projectWith } from '../../support/project.js'

export const IMPLEMENT_A = ['--modules', 'module.a', '--type', 'implement']

/** Two Modules with code, a glossary, and files that no Module binds. */
export function twoModules(t, { user, files, binds = [] } = {}) {
  return projectWith(t, {
    user,
    modules: { a: { binds: ['src/a/', ...binds] }, b: { binds: ['src/b/'] } },
    concepts: { apple: 'a', berry: 'b' },
    files: {
      '.gitignore': '*.tmp\ncache/\n',
      'notes/plan.txt': 'the plan\n',
      'src/a/one.js': 'one\n',
      'src/a/two.js': 'two\n',
      'src/a/sub/three.js': 'three\n',
      'src/b/lib.js': 'lib\n',
      ...files,
    },
  })
}

/** Takes a shared project back to `commit`, ignored files apart. */
export function restore(project, commit = 'HEAD') {
  project.git('reset', '--quiet', '--hard', commit)
  project.git('clean', '--quiet', '--force', '--force', '-d')
  return project
}

/** Runs a shell script in the sandbox. */
export function inside(project, script, { grant = IMPLEMENT_A, flags = [], ...options } = {}) {
  return project.concorde(['sandbox', ...grant, ...flags, '--', 'sh', '-ec', script], options)
}

/** The same, with the report that `--report` saved. */
export function reported(project, script, { flags = [], ...options } = {}) {
  const file = project.path('../report.json')
  project.write({ '../report.json': 'null' })
  const result = inside(project, script, { flags: [...flags, '--report', file], ...options })
  return { ...result, report: JSON.parse(project.read(file)) }
}

/** Runs `script` and holds the sandbox open. `finish` lets it end by itself. */
export async function held(project, script) {
  const file = project.path('../report.json')
  const command = ['sh', '-ec', `${script}; echo ready; read -r line`]
  const { child, ended } = project.start(['sandbox', ...IMPLEMENT_A, '--report', file, ...command])
  await Promise.race([once(child.stdout, 'readable'), ended])
  const end = async (act) => {
    act()
    return { ...(await ended), report: project.readJson(file) }
  }
  return {
    finish: () => end(() => child.stdin.end('\n')),
    interrupt: (signal) => end(() => child.kill(signal)),
  }
}

/** A grant as a user might write one, from levels by path. */
export function grantOf(levels) {
  return {
    task_type: 'implement',
    modules: ['module.a'],
    context_identity: 'sha256:0',
    entries: Object.entries(levels).map(([path, level]) => ({ path, level })),
    terms: [],
    glossary: null,
  }
}

export function linesOf(text) {
  return text.split('\n').filter(Boolean).sort()
}

export function summaryOf(violations) {
  return violations.map(({ path, change, level, owner }) => `${change} ${path} ${level} ${owner}`)
}

export const PROTECTED = [
  ...['.github/workflows/ci.yml', '.github/workflows/new.yml', '.mcp.json', '.husky/pre-commit'],
  ...['.claude/settings.json', 'src/a/.claude/settings.json'],
]

/** `module.a` has the whole project as its tree, and opens the changelog and the documentation. */
export function treeProject(t, { user, files } = {}) {
  return projectWith(t, {
    user,
    modules: {
      a: { trees: ['./'], open: { entries: ['CHANGES.md'], trees: ['docs/'] } },
      b: { trees: ['src/b/'], patterns: ['tests/b_*.js'] },
    },
    files: {
      '.gitignore': '*.tmp\ncache/\n.env\n',
      '.github/workflows/ci.yml': 'on: push\n',
      'CHANGES.md': 'changes\n',
      'docs/guide.md': 'guide\n',
      'src/a/one.js': 'one\n',
      'src/b/lib.js': 'lib\n',
      'tests/a_old.js': 'a\n',
      'tests/b_old.js': 'b\n',
      ...files,
    },
  })
}
