/**
 * `node test/trial/imports.js REPOSITORY...` runs `setup` in a clone of each repository, compares drift's
 * imports with those that the language's own tools find, and plants an import. It exits with 1 if under
 * 99% of all their edges between Modules agree, if `drift --strict` fails, or if the planted import is missed.
 *
 * A tool in tools/ exports:
 * - `name`, and `source`, which matches the files that it reads
 * - `findEdges(clone, files)`, which gives `{ read, edges, unresolved, knows }`: the files that it read,
 *   a `{ from, to }` of paths for each import, a `{ from, specifier }` for each that it gave up on, and
 *   whether a path is one that it could have found
 * - optionally `unitOf(path)`, if it knows only what a group of files imports
 * - `plant(from, to, text)`, which gives the file `from` with an import of `to`, or undefined if it cannot
 */
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { DISPATCHER } from '../support/concorde.js'
import { importTypeScript } from '../support/source.js'
import { Clone, succeeded } from './clone.js'
import * as cargo from './tools/cargo-metadata.js'
import * as go from './tools/go-list.js'
import * as grimp from './tools/grimp.js'
import * as jdeps from './tools/jdeps.js'
import * as tsc from './tools/tsc.js'

const TOOLS = [tsc, grimp, go, cargo, jdeps]
const LEAST_AGREEMENT = 0.99
/** A repository has a few scripts in languages other than its own. */
const LEAST_SHARE = 0.05

const repositories = process.argv.slice(2)
if (repositories.length === 0) {
  console.error('Usage: node test/trial/imports.js REPOSITORY..., each a folder or a Git URL')
  process.exit(2)
}
const { analyzeWorktree } = await importTypeScript('lib/spec/drift/analyze.ts')

const total = { same: 0, compared: 0 }
for (const repository of repositories) {
  const clone = new Clone(repository, DISPATCHER)
  try {
    clone.git('checkout', '--quiet', 'HEAD')
    const head = clone.git('rev-parse', '--short', 'HEAD')
    succeeded(clone.concorde(['setup', '--no-checks']))
    const strict = clone.concorde(['drift', '--strict']).ok
    const analysis = await analyzeWorktree(clone.root, clone.root, [])
    const bound = analysis.codebase.files.filter((path) => analysis.codebase.isBound(path))
    for (const tool of TOOLS) {
      const files = bound.filter((path) => tool.source.test(path))
      if (files.length < analysis.files * LEAST_SHARE) continue
      const found = await tool.findEdges(clone, files)
      const figures = compare(analysis, found, tool)
      const caught = plant(clone, analysis, tool, found)
      console.log(JSON.stringify({ repository, head, tool: tool.name, strict, ...figures, caught }))
      total.same += figures.same
      total.compared += figures.same + figures.only_drift + figures.only_tool
      if (!strict || caught === false) process.exitCode = 1
    }
  } finally {
    clone.remove()
  }
}
if (total.same < total.compared * LEAST_AGREEMENT) process.exitCode = 1

/** An edge is a file, and another Module that it imports from. Each difference goes to standard error. */
function compare({ codebase, imports }, { read, edges, unresolved, knows }, { unitOf = String }) {
  const isRead = new Set(read)
  const moduleEdges = (pairs) =>
    new Map(
      pairs.flatMap((pair) => {
        const users = codebase.ownersOf(pair.from)
        const providers = codebase.ownersOf(pair.to)
        if (!isRead.has(pair.from) || users.some((user) => providers.includes(user))) return []
        return providers.map(({ id }) => [`${unitOf(pair.from)} ${id}`, pair])
      }),
    )
  const all = imports.flatMap((each) =>
    each.target.path !== undefined ? { ...each, to: each.target.path } : [],
  )
  const gaveUp = new Set(unresolved.map(({ from, specifier }) => `${from} ${specifier}`))
  const isComparable = ({ from, to, specifier }) =>
    knows(to, from) && !gaveUp.has(`${from} ${specifier}`)
  const [ours, comparable] = [all, all.filter(isComparable)].map(moduleEdges)
  const theirs = moduleEdges(edges)
  const onlyOurs = [...comparable].filter(([key]) => !theirs.has(key))
  const onlyTheirs = [...theirs].filter(([key]) => !ours.has(key))
  for (const [, { from, line, to }] of onlyOurs)
    console.error(`only drift: ${from}:${line} -> ${to}`)
  for (const [, { from, to }] of onlyTheirs) console.error(`only the tool: ${from} -> ${to}`)

  const same = theirs.size - onlyTheirs.length
  const compared = same + onlyOurs.length + onlyTheirs.length
  return {
    same,
    only_drift: onlyOurs.length,
    only_tool: onlyTheirs.length,
    beyond_tool: ours.size - same - onlyOurs.length,
    agreement: compared === 0 ? 1 : Math.floor((1e4 * same) / compared) / 1e4,
  }
}

/** Whether drift finds an import between two Modules that have no relation. Null if there are no such two. */
function plant(clone, { codebase }, tool, { read, edges }) {
  const firstOfEach = (paths) => [...new Map(paths.map((it) => [codebase.ownersOf(it)[0], it]))]
  for (const [user, from] of firstOfEach(read.toReversed())) {
    for (const [provider, to] of firstOfEach(edges.map((edge) => edge.to))) {
      if (!user || !provider || user === provider) continue
      const relations = [...user.block.uses, ...user.block.contains]
      if (relations.some(({ target }) => target === provider.id)) continue
      const file = join(clone.root, from)
      const text = readFileSync(file, 'utf8')
      const planted = tool.plant(from, to, text)
      if (planted === undefined) continue
      writeFileSync(file, planted)
      const { findings } = clone.concorde(['drift']).json
      writeFileSync(file, text)
      return findings.some(({ severity, source }) => severity === 'error' && source === from)
    }
  }
  return null
}
