/** Other Concordes to install from, and a way to see all that an installer did. */
import { createHash } from 'node:crypto'
import { cpSync, lstatSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { CHECKOUT } from './concorde.js'
import { Project } from './project.js'

export const RECEIPT = '.concorde/install.json'
export const MARK = '.concorde/update.json'
export const SKILL = '.claude/skills/concorde/SKILL.md'

const SHIPPED = ['dist/bin', 'dist/lib', 'dist/man', 'dist/commands.json', 'dist/NOTICES.txt']

/** A built checkout of this Concorde. */
export function release(t) {
  const checkout = new Project(t).write({ '.gitignore': 'dist/\n' })
  for (const path of [...SHIPPED, 'man', 'protocol', 'schemas', 'share']) {
    cpSync(join(CHECKOUT, path), checkout.path(path), { recursive: true })
  }
  checkout.launcher = checkout.path('dist/bin/concorde.cjs')
  return checkout
}

/** Makes it version 9.0.0, whose Protocol has one more chapter and whose code differs. */
export function advance(checkout) {
  const chapter = '# News\n'
  const digest = `sha256:${createHash('sha256').update(chapter).digest('hex')}`
  const part = 'dist/lib/part-spec.cjs'
  return checkout
    .write({ 'protocol/news.md': chapter, [part]: `${checkout.read(part)}\n// 9.0.0\n` })
    .editJson('protocol/manifest.json', (manifest) => {
      manifest.version = '13.9.0'
      manifest.files.push({ path: 'news.md', digest })
    })
    .editJson('dist/commands.json', (table) => Object.assign(table, { version: '9.0.0' }))
}

/** Every file and folder outside Git's own, with each file's bytes. */
export function contentsOf({ root }) {
  const paths = readdirSync(root, { recursive: true }).filter(
    (path) => !/^(?:\.git|\.concorde\/cache)(?:\/|$)/.test(path),
  )
  const bytesOf = (file) => (lstatSync(file).isFile() ? readFileSync(file, 'latin1') : null)
  return Object.fromEntries(paths.sort().map((path) => [path, bytesOf(join(root, path))]))
}

/** Makes the commit that a command has proposed on stderr. */
export function commitAsTold(project, { stderr }) {
  return project.run(['sh', '-c', /^To commit this: (.*)$/m.exec(stderr)[1]])
}

/** Makes Node kill itself at its nth call that syncs, renames or removes a file. */
export const killer = (n) => `
  const fs = require('node:fs')
  let calls = 0
  for (const name of ['fsyncSync', 'renameSync', 'rmSync']) {
    const real = fs[name]
    fs[name] = (...args) => (++calls === ${n} ? process.kill(process.pid, 'SIGKILL') : real(...args))
  }`
