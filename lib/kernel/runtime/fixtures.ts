/** Tells a `node_modules` or `.venv` that holds installed packages from one that is the project's own files. */
import { existsSync } from 'node:fs'
import { groupBy } from '../../base/collections.ts'
import { gitList } from '../../base/git.ts'

export const PACKAGE_FOLDER_NAMES = ['.venv', 'node_modules']

const PACKAGE_FOLDER = /^(?:.*?\/)??(?:node_modules|\.venv)(?=\/)/

/** A package manager writes one of these at the top of what it installs. */
const INSTALL_RECORDS = [
  ...['.package-lock.json', '.modules.yaml', '.yarn-integrity', '.yarn-state.yml'],
  'pyvenv.cfg',
]

/** The outermost `node_modules` or `.venv` that holds `path`, without its slash. */
export function packageFolderOf(path: string): string | undefined {
  return PACKAGE_FOLDER.exec(path)?.[0]
}

/** Whether a package manager has filled `folder`. A `tracked` record is part of a fixture. */
export function isInstalled(root: string, folder: string, tracked: string[] = []): boolean {
  return INSTALL_RECORDS.map((name) => `${folder}/${name}`).some(
    (record) => !tracked.includes(record) && existsSync(`${root}/${record}`),
  )
}

/** Whether a folder in which Git tracks nothing yet can be a fixture. */
export function mayBeNewFixture(root: string, folder: string): boolean {
  return folder.endsWith('/node_modules') && !isInstalled(root, folder)
}

/** The package folders of a checkout that Git tracks, or that the next commit would add. */
export async function fixtureFolders(root: string): Promise<Set<string>> {
  const flags = ['-z', '-t', '--cached', '--others', '--exclude-standard']
  const pathspecs = PACKAGE_FOLDER_NAMES.map((name) => `:(glob)**/${name}/**`)
  const lines = await gitList(root, ['ls-files', ...flags, '--', ...pathspecs])
  const files = lines.map((line) => ({ path: line.slice(2), isTracked: line[0] !== '?' }))

  const folders = new Set<string>()
  for (const [folder, inside] of groupBy(files, ({ path }) => packageFolderOf(path))) {
    if (folder === undefined) continue
    const tracked = inside.filter(({ isTracked }) => isTracked).map(({ path }) => path)
    const isFixture =
      tracked.length > 0
        ? !isInstalled(root, folder, tracked)
        : mayBeNewFixture(root, folder) && inside.some(({ path }) => isInPackage(folder, path))
    if (isFixture) folders.add(folder)
  }
  return folders
}

/** pnpm leaves a workspace package only links and `.bin`, and no record. */
function isInPackage(folder: string, path: string): boolean {
  return /^(?:@[^/]+\/|(?!@))[^./][^/]*(?:\/.|\.(?:[cm]js|json)$)/.test(
    path.slice(folder.length + 1),
  )
}
