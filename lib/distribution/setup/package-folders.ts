import type { Impact } from '#schemas/impact'
import type { ModuleSummary } from '#schemas/modules'
import { groupBy } from '../../base/collections.ts'
import { foldersAbove, parentOf, pathProblem, sortedByBytes } from '../../base/files/paths.ts'
import { callCommand } from '../../cli/call.ts'
import { type PackageFolder, slug } from './candidate.ts'
import type { Files } from './files.ts'

const MANIFEST =
  /(?:^|\/)(?:package\.json|pyproject\.toml|setup\.py|go\.mod|Cargo\.toml|pom\.xml|settings\.gradle(?:\.kts)?|gradlew|mix\.exs|Gemfile|composer\.json)$/

/** A manifest in these belongs to a test, a sample or someone else's code. */
const NOT_PRODUCT =
  /(?:^|\/)(?:\.[^/]*|tests?|__\w+__|testdata|(?:[^/]*[-_])?fixtures?|_?examples?|samples?|templates?|docs?|bench(?:marks?)?|node_modules|vendor|third[-_]?party)\//i

/** The root, and the folder of each package of the project's, outer ones first. */
export async function findPackageFolders(
  project: Files,
  modules: ModuleSummary[],
): Promise<PackageFolder[]> {
  const top = modules.find(({ parent }) => parent === null)?.id ?? ''
  const manifests = project.files.filter(
    (path) =>
      MANIFEST.test(path) && path.includes('/') && !NOT_PRODUCT.test(path) && !pathProblem(path),
  )
  const { paths = [] }: Partial<Impact> =
    manifests.length > 0 ? (await callCommand(project, 'impact', { paths: manifests })).result : {}
  const owners = new Map(paths.map(({ path, owners }) => [parentOf(path), owners[0] ?? top]))
  const ownerOf = (folder: string) => (folder === '' ? top : (owners.get(folder) ?? top))

  // Within one Module's package, a further manifest only sets options or serves its tests.
  const hasRootManifest = project.files.some((path) => !path.includes('/') && MANIFEST.test(path))
  const isNested = (folder: string) =>
    foldersAbove(folder).some((above) => owners.get(above) === ownerOf(folder)) ||
    (ownerOf(folder) === top && hasRootManifest && modules.length > 1)
  const folders = ['', ...sortedByBytes(owners.keys()).filter((folder) => !isNested(folder))]
  const byModule = groupBy(folders, ownerOf)
  return folders.map((folder) => {
    const module = ownerOf(folder)
    const isAlone = folder === '' || byModule.get(module)?.length === 1
    const names = [module.replace(/^module\./, ''), ...(isAlone ? [] : [folder])]
    return { folder, module, idPrefix: ['check', ...names.map(slug)].join('.') }
  })
}
