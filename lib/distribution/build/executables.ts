import { chmodSync, readdirSync, rmSync, writeFileSync } from 'node:fs'
import { groupBy } from '../../base/collections.ts'
import {
  bundlePath,
  DISPATCHER,
  executableName,
  type InnerProgram,
  RUNS_BUNDLE,
} from '../../base/installation/installation.ts'
import type { Part } from '../../base/parts.ts'
import type { Declaration } from '../../cli/declaration.ts'
import type { CommandLoaders } from '../../cli/load.ts'
import { bundle, type Outputs, requireBuilt } from './bundler.ts'
import { sharedPackages } from './libraries.ts'
import { buildValidators, sharedValidators } from './validators.ts'

/**
 * These run in loops, and start sooner as bundles of their own. The others share the bundle of their
 * part, which keeps the package at a third of the size.
 */
const STANDALONE = ['sandbox', 'spec-validation', 'task list', 'issues list']

/** These run in loops too, and have nearly all of their code in common. */
const QUERIES = ['grant', 'modules', 'why']
const QUERIES_BUNDLE = 'lib/queries.cjs'

/**
 * Runs and `task run` call these in their own process. Their bundle has most of that code anyway, and
 * with these in it too, a run loads no second bundle and reads the Specs once.
 */
const CALLED_BY_RUNS = [
  ...['coverage', 'drift', 'grant', 'impact', 'modules', 'spec-validation'],
  ...['issues list', 'task open', 'task show'],
]

/** A project's older Concorde hands these over to a newer one, and loads them with its own loader. */
const LOADED_BY_OTHER_RELEASES = ['install', 'update']

/** These parts have no bundle of their own, since most of their code is in another part's anyway. */
const BUNDLED_WITH: Partial<Record<Part, Part>> = {
  execution: 'method',
  harness: 'method',
  workflow: 'method',
  issues: 'coordination',
  kernel: 'coordination',
}

/**
 * Every command may have to recover these records, but seldom does, so it loads their large validators
 * only then. `task list` reads the first three each time, and has them in its own bytecode. The Specs'
 * own validators are needed only if the index is out of date.
 */
const SELDOM_NEEDED =
  /^#schemas\/(?:task|trace|binding|kept-record|(?:apply|edit|install)-journal|metadata|glossary|registry|config|contract)$/
const SELDOM_NEEDED_OF_TASK_LIST = /^#schemas\/(?:kept-record|(?:apply|edit|install)-journal)$/

const SHEBANG = '#!/usr/bin/env node'
const RUN_WHEN_CALLED =
  'if (require.main === module) module.exports.default.main(process.argv.slice(2))'

export async function loadDeclarations(): Promise<Declaration[]> {
  const sources = readdirSync('bin').filter((file) => file !== 'concorde.ts')
  const outfile = 'dist/lib/all-commands.cjs'
  await bundleTogether(sources, outfile, (source) => source)
  const loaders: CommandLoaders = requireBuilt(outfile)
  rmSync(outfile)
  return Object.entries(loaders).map(([source, load]) => {
    const { declaration } = load().default
    if (source === sourceOf(declaration.name)) return declaration
    throw new Error(`"${declaration.name}" belongs in bin/${sourceOf(declaration.name)}`)
  })
}

export async function buildExecutables(declarations: Declaration[]): Promise<Outputs> {
  const sharing = declarations.filter(({ name }) => !STANDALONE.includes(name))
  // Several commands may need the same program.
  const programs = new Map(
    declarations.flatMap(({ programs = [] }) =>
      programs.map((each) => [each.bundle, each] as const),
    ),
  )
  const outputs = await Promise.all([
    bundleAlone('concorde.ts', { footer: RUN_WHEN_CALLED }),
    ...STANDALONE.map((name) =>
      bundleAlone(sourceOf(name), { header: runThroughDispatcher(name) }),
    ),
    ...[...groupBy(sharing, sharedBundle)].map(([file, members]) => {
      const called = `dist/${file}` === RUNS_BUNDLE ? CALLED_BY_RUNS : []
      return bundleTogether([...members.map(({ name }) => name), ...called], `dist/${file}`)
    }),
    ...[...programs.values()].map(bundleProgram),
  ])
  for (const declaration of sharing) {
    const { name } = declaration
    const load = `module.exports = ${requireSharedBundle(declaration)}['${name}']()`
    writeFileSync(bundlePath(name), `${SHEBANG}\n${runThroughDispatcher(name)}\n${load}\n`)
  }
  for (const file of [DISPATCHER, ...declarations.map(({ name }) => bundlePath(name))]) {
    chmodSync(file, 0o755)
  }
  const bundles: Outputs = Object.assign({}, ...outputs)
  return { ...bundles, ...(await buildValidators(bundles)) }
}

/** The file that holds a command's code. */
export function codeOf(declaration: Declaration): string {
  const { name } = declaration
  return STANDALONE.includes(name) ? bundlePath(name) : `dist/${sharedBundle(declaration)}`
}

/** Node's own `require` could neither use a bundle's bytecode nor load a compressed one. */
function runThroughDispatcher(name: string): string {
  const main = `require('./concorde.cjs').loadCommand('${name}').main(process.argv.slice(2))`
  return `if (require.main === module) return ${main};`
}

/** Another release's loader may not know how this one stores its bundles, so ours takes over. */
function requireSharedBundle(declaration: Declaration): string {
  const path = `'../${sharedBundle(declaration)}'`
  return LOADED_BY_OTHER_RELEASES.includes(declaration.name)
    ? `require('./concorde.cjs').loadBundle(require('node:path').join(__dirname, ${path}))`
    : `require(${path})`
}

function bundleAlone(source: string, { header = '', footer = '' }): Promise<Outputs> {
  const lazy = source === sourceOf('task list') ? SELDOM_NEEDED_OF_TASK_LIST : SELDOM_NEEDED
  return bundle({
    entryPoints: [`bin/${source}`],
    outdir: 'dist/bin',
    // The directive counts only as the first statement.
    banner: { js: `${SHEBANG}\n'use strict';${header}` },
    footer: { js: footer },
    plugins: [sharedPackages, sharedValidators(lazy)],
  })
}

/** Exports a loader under each name, so that only the command that is asked for is set up. */
function bundleTogether(names: string[], outfile: string, toSource = sourceOf): Promise<Outputs> {
  const loaders = names.map((name) => `'${name}': () => require('./${toSource(name)}')`)
  const stdin = { contents: `module.exports = { ${loaders.join(', ')} }`, resolveDir: 'bin' }
  return bundle({ stdin, outfile, plugins: [sharedPackages, sharedValidators()] })
}

function bundleProgram({
  source,
  bundle: outfile,
  sharesPackages,
}: InnerProgram): Promise<Outputs> {
  return bundle({
    entryPoints: [source],
    // It is compressed afterwards.
    outfile: outfile.replace(/\.br$/, ''),
    format: outfile.endsWith('.mjs') ? 'esm' : 'cjs',
    plugins: sharesPackages ? [sharedPackages] : [],
  })
}

function sharedBundle({ name, part }: Declaration): string {
  return QUERIES.includes(name) ? QUERIES_BUNDLE : `lib/part-${BUNDLED_WITH[part] ?? part}.cjs`
}

function sourceOf(name: string): string {
  return `${executableName(name)}.ts`
}
