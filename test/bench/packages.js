import { Project } from '../support/project.js'

const FILES_PER_PACKAGE = 200
const FOLDERS = ['src', 'src/api', 'src/model', 'src/model/rules', 'src/build', 'test']
const FIXTURES = 10

/** A committed npm workspace of `size` packages, with Concorde installed and no Specs yet. */
export function projectOfPackages(owner, size) {
  const project = new Project(owner).install().write({
    'package.json': { name: 'shop', private: true, workspaces: ['packages/*'] },
  })
  for (let number = 0; number < size; number++) project.write(packageOf(number))

  // Packed now, so that Git does not start packing in the background of a measurement.
  project.git('config', 'gc.auto', '0')
  project.commit('Start').git('gc', '--quiet')
  return project
}

function packageOf(number) {
  const nameOf = (other) => `@shop/service${other}`
  const providers = [number - 1, number >> 1, number >> 2].filter(
    (other) => other >= 0 && other !== number,
  )
  const manifest = {
    name: nameOf(number),
    scripts: { test: 'node --test' },
    dependencies: Object.fromEntries(providers.map((other) => [nameOf(other), '*'])),
  }
  const fixtures = Array.from({ length: FIXTURES }, (_, fixture) => [
    [`test/fixtures/case${fixture}/package.json`, { name: `case${fixture}` }],
    [`test/fixtures/case${fixture}/.babelrc`, { presets: [] }],
  ]).flat()
  const sources = Array.from({ length: FILES_PER_PACKAGE - fixtures.length - 1 }, (_, file) => [
    `${FOLDERS[file % FOLDERS.length]}/part${file}.js`,
    `export const total${file} = (request) => request.total + ${number}\n`.repeat(20 + (file % 40)),
  ])
  const files = [['package.json', manifest], ...fixtures, ...sources]
  return Object.fromEntries(
    files.map(([path, content]) => [`packages/service${number}/${path}`, content]),
  )
}
