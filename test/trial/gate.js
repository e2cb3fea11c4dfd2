/** Puts each of a repository's last commits before the gate, as a pull request that edits no Spec. */
import { readFileSync, writeFileSync } from 'node:fs'
import { join, posix } from 'node:path'
import { succeeded } from './clone.js'
import { adopt, listLastCommits, rebased } from './replay.js'

const NEW_IMPORT = 'drift.undeclared-import'

/** Yields `{ commit, verdict, errors }`. A verdict is `passed`, `new_import` or `false_alarm`. */
export function* judgeCommits(clone, count) {
  const [start, ...commits] = listLastCommits(clone, count)
  adopt(clone, start)
  for (const commit of commits) {
    const base = clone.git('rev-parse', 'HEAD')
    const wanted = rebased(clone, commit, base)
    if (!wanted) continue
    clone.git('reset', '--quiet', '--hard', wanted)
    const errors = findErrors(clone, base)
    yield { commit, errors, verdict: errors.length === 0 ? 'passed' : mend(clone, base, errors) }
  }
}

/** For each violation that the project allows for, whether the gate reported it under the right rule. */
export function plantViolations(clone) {
  const base = clone.git('rev-parse', 'HEAD')
  const { modules } = readJson(clone, '.concorde/specs.json')
  const owned = succeeded(clone.concorde(['modules', '--files'])).json.result.modules
  for (const module of modules) module.files = owned.find(({ id }) => id === module.id).files

  const caught = {}
  for (const [rule, plant] of [
    [NEW_IMPORT, plantImport],
    ['gate.wider-grant', plantOpenFiles],
  ]) {
    if (!plant(clone, modules)) continue
    clone.commit('Break a rule')
    caught[rule] = findErrors(clone, base).some((error) => error.rule === rule)
    clone.git('reset', '--quiet', '--hard', base)
  }
  return caught
}

function findErrors(clone, base) {
  const { ok, json, stderr } = clone.concorde(['gate', '--base', base])
  if (!json.findings) return [{ rule: 'refused', message: stderr }]
  return ok ? [] : json.findings.filter(({ severity }) => severity === 'error')
}

/** An alarm is true only if it is about a new import, and `fix --uses` ends it. */
function mend(clone, base, errors) {
  clone.concorde(['fix', '--uses'])
  clone.commit('Mend the Specs')
  const isTrue = errors.every(({ rule }) => rule === NEW_IMPORT)
  return isTrue && findErrors(clone, base).length === 0 ? 'new_import' : 'false_alarm'
}

/** Makes a file import from a Module that its own has no relation to. */
function plantImport(clone, modules) {
  const all = new Set(modules.flatMap(({ files }) => files))
  const isUnshared = (path) => modules.filter(({ files }) => files.includes(path)).length === 1
  const read = (path) => (all.has(path) ? readFileSync(join(clone.root, path), 'utf8') : '')
  const languages = [
    [/\.[cm]?[jt]s$/, (from, to) => `import './${posix.relative(posix.dirname(from), to)}'`],
    [/(?<!__init__)\.py$/, (_, to) => `import ${toPythonName(to, all)}`],
    [/\.go$/, (_, to) => `import _ "${toGoPath(to, read)}"`],
    [/(?:^|\/)src\/(?!main\.rs|bin\/).*\.rs$/, (from, to) => writeRustUse(from, to, read)],
    [/(?<!-info)\.java$/, (_, to) => `import ${toJavaName(to, read)};`],
  ]
  for (const user of modules) {
    const related = [user.id, ...[...user.uses, ...user.contains].map(({ target }) => target)]
    for (const provider of modules.filter(({ id }) => !related.includes(id))) {
      for (const [ending, writeImport] of languages) {
        const [own, to] = [user, provider].map(({ files }) =>
          files.find(
            (path) => ending.test(path) && !/test|doc|example/.test(path) && isUnshared(path),
          ),
        )
        // The root Module may have no code, but it owns a new file at the top.
        const from = own ?? (to && user === modules[0] && `planted${posix.extname(to)}`)
        const statement = from && to && writeImport(from, to)
        if (!statement) continue
        // Go and Java want their imports right after the package.
        const text = read(from) || (from.endsWith('.go') ? 'package main\n' : '')
        const clause = /^package .*\n/m.exec(text)
        const at = clause ? clause.index + clause[0].length : text.length
        writeFileSync(
          join(clone.root, from),
          `${text.slice(0, at)}\n${statement}\n${text.slice(at)}`,
        )
        return true
      }
    }
  }
  return false
}

function toPythonName(path, files) {
  let top = posix.dirname(path)
  while (top !== '.' && files.has(`${top}/__init__.py`)) top = posix.dirname(top)
  return posix.relative(top, path).slice(0, -'.py'.length).replaceAll('/', '.')
}

function toGoPath(path, read) {
  const root = findAbove(path, 'go.mod', read)
  const [, module] = /^module (\S+)/m.exec(read(posix.join(root, 'go.mod')))
  return posix.join(module, posix.relative(root, posix.dirname(path)))
}

function writeRustUse(from, to, read) {
  const [own, root] = [from, to].map((path) => findAbove(path, 'Cargo.toml', read))
  const [, name] = /^name = "(.*)"/m.exec(read(posix.join(root, 'Cargo.toml'))) ?? []
  const isLibrary = read(posix.join(root, 'src/lib.rs')) !== ''
  if (from === 'planted.rs' || (own !== root && !isLibrary)) return undefined
  const modules = posix.relative(posix.join(root, 'src'), to).replace(/\/?(?:mod|lib)?\.rs$/, '')
  const path = [own === root ? 'crate' : name.replaceAll('-', '_'), ...modules.split('/')]
  return `use ${path.filter(Boolean).join('::')} as planted;`
}

function toJavaName(path, read) {
  return `${/^package (.*);/m.exec(read(path))?.[1]}.${posix.basename(path, '.java')}`
}

/** The nearest folder above `path` that has the file `name`. */
function findAbove(path, name, read) {
  const folder = posix.dirname(path)
  return folder === '.' || read(posix.join(folder, name)) ? folder : findAbove(folder, name, read)
}

/** Lets every task write the code of the last Module. */
function plantOpenFiles(clone, modules) {
  const path = `${modules.at(-1).entry}.json`
  const metadata = readJson(clone, path)
  for (const realization of metadata.defines) realization.open = true
  writeFileSync(join(clone.root, path), JSON.stringify(metadata, null, 2))
  return true
}

function readJson(clone, path) {
  return JSON.parse(readFileSync(join(clone.root, path), 'utf8'))
}
