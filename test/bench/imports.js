import { projectWith } from '../support/project.js'

const FILES_PER_MODULE = 30
const FOLDERS = ['api', 'model', 'model/rules', 'storage']

const keyOf = (number) => `service${number}`
const pathOf = (file) => `${FOLDERS[file % FOLDERS.length]}/part${file}`

/** A TypeScript tree of `size` Modules, whose imports are all declared. */
export function projectOfImports(owner, size) {
  const numbers = Array.from({ length: size }, (_, number) => number)
  const moduleOf = (number) => [
    keyOf(number),
    { binds: [`packages/${keyOf(number)}/`], uses: providersOf(number) },
  ]
  const project = projectWith(owner, { modules: Object.fromEntries(numbers.map(moduleOf)) }).write({
    'tsconfig.json': {
      compilerOptions: { baseUrl: '.', paths: { '@shop/*': ['packages/*/src/index.ts'] } },
    },
    '.dependency-cruiser.json': {
      options: { tsPreCompilationDeps: true, tsConfig: { fileName: 'tsconfig.json' } },
    },
  })
  for (const number of numbers) project.write(sourcesOf(number))

  // Packed now, so that Git does not start packing in the background of a measurement.
  project.git('config', 'gc.auto', '0')
  project.commit('Code').git('gc', '--quiet')
  return project
}

/** Among the much earlier Modules, since a peer that follows imports by recursion needs short chains. */
function providersOf(number) {
  return [...new Set([number >> 2, number >> 3])].filter((other) => other !== number).map(keyOf)
}

function sourcesOf(number) {
  const files = Array.from({ length: FILES_PER_MODULE - 1 }, (_, file) => file)
  const index = files.map((file) => `export * as part${file} from './${pathOf(file)}.js'\n`)
  const sources = [
    ['index', index.join('')],
    ...files.map((file) => [pathOf(file), sourceOf(file, providersOf(number))]),
  ]
  return Object.fromEntries(
    sources.map(([path, text]) => [`packages/${keyOf(number)}/src/${path}.ts`, text]),
  )
}

/** Every tenth file ends with a dynamic import, and so has to be read to its end. */
function sourceOf(file, providers) {
  const up = '../'.repeat(pathOf(file).split('/').length - 1)
  const lines = [
    "import { join } from 'node:path'",
    ...providers.map((key) => `import { part0 as ${key} } from '@shop/${key}'`),
    ...(file > 0 ? [`import type { Order as Earlier } from '${up}${pathOf(file >> 1)}.js'`] : []),
    'export interface Order {\n  total: number\n  by: string\n}',
    ...Array.from(
      { length: 5 + (file % 20) },
      (_, step) =>
        `export function step${step}(order: Order): Order {\n` +
        `  return { by: join(order.by, '${step}'), total: order.total + ${file * step} }\n}`,
    ),
    ...(file % 10 === 9 ? [`export const later = () => import('${up}${pathOf(0)}.js')`] : []),
  ]
  return `${lines.join('\n')}\n`
}
