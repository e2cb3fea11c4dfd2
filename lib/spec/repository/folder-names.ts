/** Guesses what a folder is from naming conventions. */

/** At any depth, these hold tests, samples, other people's code or output. */
const SAMPLES = anyOf(
  String.raw`\.[^/]* tests? __tests__ e2e test[-_]?(?:data|cases|suite|projects)`,
  '(?:[^/]*[-_.])?fixtures?(?:__)? __mocks__ __snapshots__ examples samples playgrounds?',
  'node_modules bower_components site-packages _?vendor(?:ed)? third[-_]?party 3rdparty dist',
)

/** These usually hold no product code, except deep in the source or when a workspace lists them. */
const AUXILIARY = anyOf(
  'specs? docs? documentation guides man example sample demos? templates? bench(?:es|marks?)? fuzz',
  '[^/]*[-_]tests? deps extern(?:al)? build out target coverage debian',
)

/** At the top of a repository, source files in these folders are maintenance scripts. */
const TOOLING = anyOf('scripts? tools utils hack ci contrib packaging assets static public m4 t')

/** Near the top of a repository, these folders only group the parts of a program. */
const CONTAINERS = anyOf(
  'src sources? libs? apps? pkg internal cmd packages crates modules services plugins main',
)

const IN_SAMPLES = new RegExp(`(?:^|/)${SAMPLES}/`, 'i')
const IN_AUXILIARY = new RegExp(`(?:^|/)${AUXILIARY}/`, 'i')
const IN_TOP_AUXILIARY = new RegExp(`^(?:${AUXILIARY}|${TOOLING})/`, 'i')
const CONTAINER = new RegExp(`^(?:${CONTAINERS}/)+$`, 'i')

export function isInSamples(path: string): boolean {
  return IN_SAMPLES.test(path)
}

/** Whether a manifest here counts only if a workspace lists it. */
export function isAuxiliary(path: string): boolean {
  return IN_SAMPLES.test(path) || IN_AUXILIARY.test(path)
}

export function isProductCode(path: string): boolean {
  return !IN_SAMPLES.test(path) && !IN_TOP_AUXILIARY.test(path)
}

export function isContainer(folder: string): boolean {
  return CONTAINER.test(folder)
}

function anyOf(...lines: string[]): string {
  return `(?:${lines.join(' ').replaceAll(' ', '|')})`
}
