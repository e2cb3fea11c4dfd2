import type { Options } from './tsconfig.ts'

const OUTPUT_FOLDER = /^(?:dist|build|lib|out|es|esm|cjs|umd|commonjs|types|dts)(?:[-.]\w+)?\//
const SOURCE_FOLDERS = ['src/', 'source/', 'lib/', '']

/** Where the source of `path` may be, if the build of the package in `home` writes that path. */
export function possibleSourcesOf(home: string, path: string, configs: Options[]): string[] {
  const usual = SOURCE_FOLDERS.map((folder) => home + folder)
  const places = configs.flatMap(({ outDirs, rootDir }) => {
    const outDir = outDirs.find((folder) => `${path}/`.startsWith(folder))
    if (outDir === undefined) return []
    return (rootDir === undefined ? usual : [rootDir]).map((to) => to + path.slice(outDir.length))
  })
  for (let rest = `${path.slice(home.length)}/`; OUTPUT_FOLDER.test(rest); ) {
    rest = rest.replace(OUTPUT_FOLDER, '')
    places.push(...usual.map((folder) => folder + rest.slice(0, -1)))
  }
  return places
}
