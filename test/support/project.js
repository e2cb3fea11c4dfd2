import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import * as fs from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { assertDeclaredShape, concorde, loadCommand, run, start } from './concorde.js'
import { specFiles } from './specs.js'

const GIT_CONFIG = `[user]
name = Test
email = test@example.invalid
[init]
defaultBranch = main
[safe]
directory = *
`

const FRAMEWORK = '.concorde/framework'
const INSTALLED = [
  '.claude',
  '.gitignore',
  '.mcp.json',
  'CLAUDE.md',
  '.concorde/install.json',
  '.concorde/config.json',
]

/** A Git repository in a temporary folder, with a home and a TMPDIR of its own beside it. */
export class Project {
  constructor(t, { user } = {}) {
    this.folder = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'ct-')))
    // `fs.rmSync` takes five times as long.
    t.teardown(() => execFileSync('rm', ['-rf', this.folder]))
    this.root = join(this.folder, 'project')
    this.home = join(this.folder, 'home')
    this.tmp = join(this.folder, 'tmp')
    this.user = user
    this.env = { HOME: this.home, TMPDIR: this.tmp }
    for (const folder of [this.root, this.tmp]) fs.mkdirSync(folder)
    this.write({ '../home/.gitconfig': GIT_CONFIG })
    this.git('init', '--quiet')
  }

  /** The same project, seen from another of its worktrees. */
  at(root) {
    return Object.assign(Object.create(this), { root })
  }

  path(path) {
    return join(this.root, path)
  }

  /** Writes files by path. An object is written as JSON, and null deletes. */
  write(files) {
    for (const [path, content] of Object.entries(files)) {
      const file = this.path(path)
      const isText = typeof content === 'string' || Buffer.isBuffer(content)
      fs.mkdirSync(dirname(file), { recursive: true })
      // Writing to a hard link would change the framework of every other project.
      if (content !== null && path.startsWith(`${FRAMEWORK}/`)) fs.rmSync(file, { force: true })
      if (content === null) fs.rmSync(file, { recursive: true })
      else fs.writeFileSync(file, isText ? content : `${JSON.stringify(content, null, 2)}\n`)
    }
    return this
  }

  link(path, target) {
    fs.mkdirSync(dirname(this.path(path)), { recursive: true })
    fs.symlinkSync(target, this.path(path))
    return this
  }

  read(path) {
    return fs.readFileSync(path.startsWith('/') ? path : this.path(path), 'utf8')
  }

  readJson(path) {
    return JSON.parse(this.read(path))
  }

  /** Changes a JSON file through `change`, which edits the value in place. */
  editJson(path, change) {
    const value = this.readJson(path)
    change(value)
    return this.write({ [path]: value })
  }

  has(path) {
    return fs.lstatSync(this.path(path), { throwIfNoEntry: false }) !== undefined
  }

  /** The options that run a program in this project, as its user. */
  options({ cwd = '.', env, through = [], ...rest } = {}) {
    this.user?.takeOver(this.folder)
    return {
      cwd: this.path(cwd),
      env: { ...this.env, ...env },
      through: [...through, ...(this.user?.through ?? [])],
      program: this.launcher,
      ...rest,
    }
  }

  run(argv, options) {
    return run(argv, this.options(options))
  }

  git(...args) {
    const { status, stdout, stderr } = this.run(['git', ...args])
    assert.equal(status, 0, stderr)
    return stdout.trimEnd()
  }

  commit(subject = 'Work') {
    this.git('add', '--all')
    this.git('commit', '--quiet', '--allow-empty', '--message', subject)
    return this
  }

  status() {
    return this.git('status', '--porcelain', '--untracked-files=all')
  }

  /** Runs the project's own launcher once it is installed, and the checkout's build before. */
  concorde(args, options) {
    return concorde(args, this.options(options))
  }

  /**
   * Runs a command in this process, for tests of its logic that call it very often. `input` has its flags
   * by name. From then on, Git reads the project's settings and not this machine's.
   */
  async invoke(name, input) {
    Object.assign(process.env, this.env, { XDG_CONFIG_HOME: this.home })
    const { output } = await loadCommand(name).invoke({ root: this.root, ...input })
    assertDeclaredShape(name.split(' '), JSON.parse(JSON.stringify(output)))
    return output
  }

  start(args, options) {
    return start([this.launcher, ...args], this.options(options))
  }

  /** Where the installer would find nothing of the project's own, the suite's installation is copied. */
  install(...args) {
    const installed = process.env.CONCORDE_TEST_INSTALLED
    const isPlain = installed && args.length === 0 && !INSTALLED.some((path) => this.has(path))
    // Hard links are faster, but they share their owner, so an ordinary user needs copies.
    const flags = this.user ? '-R' : '-RPl'
    const copy = `cp -R "$1"/project/. . && cp ${flags} "$1"/framework ${FRAMEWORK}`
    // As ourselves: an ordinary user may be unable to read the checkout.
    const { status, stderr } = isPlain
      ? run(['sh', '-c', copy, 'sh', installed], { cwd: this.root })
      : concorde(['install', this.root, ...args], { env: this.env })
    assert.equal(status, 0, stderr)
    this.launcher = this.path('.concorde/bin/concorde')
    return this
  }
}

/** Installs Concorde once, for `Project.install` to copy. Gives the value of CONCORDE_TEST_INSTALLED. */
export function installForCopying(t) {
  const project = new Project(t).install().write({ '.git': null })
  fs.renameSync(project.path(FRAMEWORK), project.path('../framework'))
  return project.folder
}

/** A committed project with Concorde installed, `files`, and Specs for `modules` (see specs.js). */
export function projectWith(t, { modules, concepts, files = {}, user, parts = [] }) {
  // Added afterwards, so that the suite's installation can be copied.
  const { '.gitignore': ignored, ...others } = files
  const project = new Project(t, { user }).write(others)
  project.install(...parts.flatMap((part) => ['--parts', part]))
  if (ignored) project.write({ '.gitignore': `${ignored}\n${project.read('.gitignore')}` })
  const manifest = project.read('.concorde/protocol/manifest.json')
  return project.write(specFiles({ modules, concepts, manifest })).commit('Start')
}

/** A project of one Module, `module.a`, that binds src/. */
export function smallProject(t, { files, ...rest } = {}) {
  return projectWith(t, {
    modules: { a: { binds: ['src/', '.gitignore'] } },
    files: { 'src/a.txt': 'a\n', ...files },
    ...rest,
  })
}
