/** Installed packages whose code lies elsewhere, as after `npm link` or `pip install --editable`. */
import { basename, join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { listIfPresent, readIfPresent, realPathIfPresent } from '../../../base/files/files.ts'
import type { RuntimePath } from '../../runtime/paths.ts'

const PACKAGE_NAME = /^(?:@[\w.-]+\/)?\w[\w.-]*/
const EDITABLE_URL = /^(?=.*"editable":\s*true).*"url":\s*"(file:\/\/\/[^"]*)"/s

/** The real folders of the packages that these import names stand for. */
export function findPackageFolders(runtime: RuntimePath[], imports: string[]): string[] {
  const names = [...new Set(imports.flatMap((word) => PACKAGE_NAME.exec(word) ?? []))]
  return runtime
    .filter(({ isFolder }) => isFolder)
    .flatMap(({ path, source }) =>
      basename(path) === 'node_modules'
        ? names.flatMap((name) => realPathIfPresent(join(source, name.slice(0, 214))) ?? [])
        : findEditableInstalls(source, names),
    )
}

function findEditableInstalls(environment: string, names: string[]): string[] {
  const wanted = new Set(names.map((name) => name.toLowerCase().replace(/\..*/, '')))
  const list = (folder: string) => listIfPresent(folder).map(({ name }) => join(folder, name))
  return list(join(environment, 'lib'))
    .flatMap((python) => list(join(python, 'site-packages')))
    .filter((path) =>
      wanted.has(/^(\w+)-.*\.dist-info$/.exec(basename(path).toLowerCase())?.[1] ?? ''),
    )
    .map((folder) => readIfPresent(join(folder, 'direct_url.json'))?.toString() ?? '')
    .flatMap((text) => EDITABLE_URL.exec(text)?.[1] ?? [])
    .map((url) => fileURLToPath(url))
}
