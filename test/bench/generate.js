import { Project } from '../support/project.js'
import { specFiles } from '../support/specs.js'

const FILES_PER_MODULE = 30
const FOLDERS = ['src', 'src/api', 'src/model', 'src/model/rules', 'src/storage', 'test']
const PROMISES = ['accept', 'reject', 'record', 'retry', 'report']

/** A committed project of `size` Modules with Concorde installed. `owner.teardown` removes it. */
export function generateProject(owner, size) {
  const project = new Project(owner).install()
  const numbers = Array.from({ length: size }, (_, number) => number)
  const byKey = (describe) => numbers.map((number) => [keyOf(number), describe(number, size)])
  project.write(
    specFiles({
      modules: Object.fromEntries(byKey(moduleOf)),
      concepts: Object.fromEntries(byKey(conceptOf)),
      manifest: project.read('.concorde/protocol/manifest.json'),
    }),
  )
  for (const number of numbers) project.write(codeOf(keyOf(number)))

  // Packed now, so that Git does not start packing in the background of a measurement.
  project.git('config', 'gc.auto', '0')
  project.commit('Start').git('gc', '--quiet')
  return project
}

export function keyOf(number) {
  return `service${number}`
}

/** Ten children for each parent, and up to three providers among the earlier Modules. */
function moduleOf(number, size) {
  const key = keyOf(number)
  const children = Array.from({ length: 10 }, (_, index) => number * 10 + index + 1)
  const providers = [...new Set([number - 1, number >> 1, number >> 2])]
    .filter((other) => other >= 0 && other !== number)
    .map(keyOf)
  return {
    binds: [`packages/${key}/`],
    contains: children.filter((child) => child < size).map(keyOf),
    uses: providers.map((target, index) =>
      index === 0 ? { target, relies_on: [`req.${target}.accept`] } : target,
    ),
    text: designOf(key, providers),
    documents: { promises: promisesOf(key) },
  }
}

function conceptOf(number) {
  const broader = keyOf(number >> 3)
  const kind = number === 0 ? 'A request' : `A [request](#concept.${broader})`
  return { owner: keyOf(number), definition: `${kind} that ${keyOf(number)} settles in one step.` }
}

function term(key) {
  return `[Term ${key}](../glossary.json#concept.${key})`
}

function designOf(key, providers) {
  return [
    '## Design',
    `The Module receives each ${term(key)}, checks it against its rules and stores the outcome.`,
    'It keeps no state between two requests. A caller can therefore repeat a request safely, and\n' +
      'an operator can restart the service at any time without losing an accepted request.',
    '## Collaboration',
    ...providers.map(
      (provider) =>
        `It hands every ${term(provider)} to its provider and waits for the answer. When the\n` +
        'provider refuses, the Module passes the reason on unchanged and stores **nothing**.',
    ),
    '## Limits',
    '- A request holds at most `100` lines.\n- Outcomes are kept for one year.',
  ].join('\n\n')
}

function promisesOf(key) {
  const sections = PROMISES.flatMap((verb) => [
    `## req.${key}.${verb} — Requests to ${verb}`,
    `The Module SHALL ${verb} a ${term(key)} whenever its rules ask for that.`,
    `## scenario.${key}.${verb} — One request to ${verb}`,
    `- GIVEN a request that the rules tell the Module to ${verb}\n` +
      '- WHEN a caller submits it\n' +
      '- THEN the caller gets the outcome\n' +
      '- AND the outcome is stored once',
  ])
  return `${['# Promises', ...sections].join('\n\n')}\n`
}

function codeOf(key) {
  const files = Array.from({ length: FILES_PER_MODULE }, (_, file) => {
    const functions = Array.from(
      { length: 20 + file },
      (_, step) =>
        `export function step${step}(request) {\n` +
        `  return { ...request, by: '${key}', total: request.total + ${file * step} }\n}\n`,
    )
    const folder = FOLDERS[file % FOLDERS.length]
    return [`packages/${key}/${folder}/part${file}.js`, functions.join('\n')]
  })
  return Object.fromEntries(files)
}
