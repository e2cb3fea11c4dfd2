/** Projects whose repository is set up as real teams do it. Any set-ups can be combined with one layout. */
import assert from 'node:assert/strict'
import { renameSync } from 'node:fs'
import { Project } from './project.js'

export const LFS_FILE = 'src/a/picture.bin'
export const ENCRYPTED_FILE = 'src/a/vault.ini'
export const SUBMODULE_FILE = 'vendor/lib/lib.txt'
/** The sparse set-ups leave it out. */
export const LEFT_OUT_FILE = 'src/b/b.js'

const FILES = {
  '.gitignore': 'node_modules/\n',
  'src/a/a.js': 'export const a = 1\n',
  [LEFT_OUT_FILE]: 'export const b = 1\n',
}

function succeed(project, ...argv) {
  const { status, stderr } = project.run(argv)
  assert.equal(status, 0, stderr)
}

function addAttributes(project, line) {
  const before = project.has('.gitattributes') ? project.read('.gitattributes') : ''
  return project.write({ '.gitattributes': `${before}${line}\n` })
}

/** Each changes a project that has its first commit and its final layout. `needs` is a file that a check should read. */
export const SETUPS = {
  lfs: {
    needs: LFS_FILE,
    apply(project) {
      project.git('lfs', 'install')
      addAttributes(project, '*.bin filter=lfs diff=lfs merge=lfs -text')
      project.write({ [LFS_FILE]: 'readable picture\n' }).commit('Add a large file')
    },
  },
  'git-crypt': {
    needs: ENCRYPTED_FILE,
    apply(project) {
      succeed(project, 'git-crypt', 'init')
      succeed(project, 'git-crypt', 'init', '--key-name', 'ops')
      addAttributes(project, '*.ini filter=git-crypt diff=git-crypt')
      addAttributes(project, '*.key filter=git-crypt-ops diff=git-crypt-ops')
      project.write({ [ENCRYPTED_FILE]: 'readable secret\n', 'src/a/ops.key': 'readable key\n' })
      project.commit('Add secrets')
    },
  },
  submodule: {
    needs: SUBMODULE_FILE,
    apply(project) {
      const library = project.at(`${project.folder}/library`)
      library.write({ 'lib.txt': 'readable library\n' }).git('init', '--quiet')
      library.commit()
      project.git(
        '-c',
        'protocol.file.allow=always',
        'submodule',
        'add',
        library.root,
        'vendor/lib',
      )
      project.commit('Add a submodule')
    },
  },
  signed: {
    apply(project) {
      const [key, signers] = [`${project.home}/key`, `${project.home}/signers`]
      succeed(project, 'ssh-keygen', '-q', '-t', 'ed25519', '-N', '', '-f', key)
      project.at(project.home).write({ signers: `* ${project.read(`${key}.pub`)}` })
      const settings = {
        'gpg.format': 'ssh',
        'gpg.ssh.allowedSignersFile': signers,
        'user.signingKey': key,
        'commit.gpgSign': 'true',
        'merge.verifySignatures': 'true',
      }
      for (const setting of Object.entries(settings)) project.git('config', ...setting)
    },
  },
  // These two come last, since the others write files that they would leave out.
  'sparse cone': {
    apply: (project) =>
      project.git('sparse-checkout', 'set', '--cone', '--sparse-index', 'src/a', 'vendor'),
  },
  'sparse patterns': {
    apply: (project) =>
      project.git('sparse-checkout', 'set', '--no-cone', '/src/a/', '/vendor/', '.git*'),
  },
}

/** Each takes a plain repository, and gives the checkout in which its user works. */
const LAYOUTS = {
  plain: (project) => project,
  'separate Git folder'(project) {
    project.git('init', '--quiet', `--separate-git-dir=${project.folder}/project.git`)
    return project
  },
  'bare, in .bare': (project) => cloneBare(project, '.bare', { '.git': 'gitdir: ./.bare\n' }),
  'bare, in .git': (project) => cloneBare(project, '.git'),
  'submodule of another project'(project) {
    const outer = project.at(`${project.folder}/outer`).write({ README: '' })
    outer.git('init', '--quiet')
    outer.git('-c', 'protocol.file.allow=always', 'submodule', 'add', project.root, 'inner')
    return project.at(outer.path('inner'))
  },
}

function cloneBare(project, name, files = {}) {
  const outer = project.at(`${project.folder}/outer`)
  project.git('clone', '--quiet', '--bare', '.', outer.path(name))
  outer.write(files).git('worktree', 'add', '--quiet', 'main', 'main')
  return project.at(outer.path('main'))
}

/**
 * A committed project with the code in src/a/ and src/b/, without Concorde. Its `npm test` passes only
 * where every file of its `setups` is on disk and decoded, and src/a/a.js does not say `broken`.
 */
export function projectWithSetups(t, { layout = 'plain', setups = [] }) {
  const chosen = Object.keys(SETUPS).filter((name) => setups.includes(name))
  const test = [
    `test -f ${LEFT_OUT_FILE}`,
    '! grep -q broken src/a/a.js',
    // Makes Git run its filters, inside the check's sandbox.
    'touch src/a/* && git diff --stat',
    ...chosen.flatMap((name) => SETUPS[name].needs ?? []).map((path) => `grep -q readable ${path}`),
  ].join(' && ')
  const manifest = { name: 'sample', private: true, scripts: { test } }
  const start = new Project(t).write({ ...FILES, 'package.json': manifest }).commit('Start')
  const project = LAYOUTS[layout](start)
  for (const name of chosen) SETUPS[name].apply(project)
  return project
}

/** Runs `concorde setup` and commits what it wrote. From then on, the project's own launcher runs. */
export function setUpConcorde(project, ...flags) {
  const { status, stdout, stderr, json } = project.concorde(['setup', ...flags])
  assert.equal(status, 0, stderr + stdout)
  project.commit('Set up Concorde').launcher = project.path('.concorde/bin/concorde')
  return json
}

/** The checkout at `root`, through its own launcher. */
export function enter(project, root) {
  return Object.assign(project.at(root), { launcher: `${root}/.concorde/bin/concorde` })
}

/** Moves the folder that holds the checkout, and a bare repository with it. Gives the checkout in its new place. */
export function moveProject(project, name = 'moved') {
  const [from, to, root] = planRelocation(project, name)
  renameSync(from, to)
  return enter(project, root)
}

/** Like `moveProject`, but the original stays. */
export function copyProject(project, name = 'copy') {
  const [from, to, root] = planRelocation(project, name)
  succeed(project, 'cp', '-a', from, to)
  return enter(project, root)
}

function planRelocation({ folder, root }, name) {
  const [top, ...rest] = root.slice(folder.length + 1).split('/')
  return [`${folder}/${top}`, `${folder}/${name}`, [folder, name, ...rest].join('/')]
}
