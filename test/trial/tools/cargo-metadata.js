/** The dependencies between a workspace's packages, as `cargo metadata` lists them. It downloads nothing. */
import { realpathSync } from 'node:fs'
import { dirname, join, relative } from 'node:path'
import { succeeded } from '../clone.js'

export const name = 'cargo metadata'
export const source = /\.rs$/

let packages = []

/** The tool tells what a package depends on, and nothing about the modules inside it. */
export function unitOf(path) {
  return packageOf(path)?.name
}

function packageOf(path) {
  return packages.find(({ folder }) => folder === '' || path.startsWith(`${folder}/`))
}

export function findEdges(clone, files) {
  const root = realpathSync(clone.root)
  // rustup finds its toolchains in the user's home, and must not fetch the one that the project pins.
  const env = { RUSTUP_TOOLCHAIN: 'stable', ...process.env }
  const command = ['cargo', 'metadata', '--no-deps', '--offline', '--format-version', '1']
  packages = JSON.parse(succeeded(clone.run(command, { env })).stdout)
    .packages.map((each) => {
      const library = each.targets.find(({ kind }) => kind.some((it) => /lib|macro/.test(it)))
      const file = relative(root, (library ?? each.targets[0]).src_path)
      return { ...each, folder: relative(root, dirname(each.manifest_path)), library, file }
    })
    .sort((left, right) => right.folder.length - left.folder.length)

  const edges = packages.flatMap(({ file, dependencies }) =>
    packages
      .filter(({ folder }) => dependencies.some(({ path }) => path === join(root, folder)))
      .map((provider) => ({ from: file, to: provider.file })),
  )
  // Only with the registry could it tell whether `[patch]` turns a dependency into a member.
  const knows = (to, from) =>
    source.test(to) &&
    packageOf(to) !== packageOf(from) &&
    !packageOf(from)?.dependencies.some(({ name, path }) => !path && name === packageOf(to)?.name)
  const others = clone
    .git('ls-files', '*/Cargo.toml')
    .split('\n')
    .filter((path) => path && packageOf(path)?.folder !== dirname(path))
  const isMember = (path) =>
    packageOf(path) && !others.some((it) => path.startsWith(`${dirname(it)}/`))
  return { read: files.filter(isMember), edges, unresolved: [], knows }
}

export function plant(from, to, text) {
  const { name, library } = packageOf(to)
  const isDependency = packageOf(from).dependencies.some((each) => each.name === name)
  return library && !isDependency ? `${text}\nuse ${library.name} as planted;\n` : undefined
}
