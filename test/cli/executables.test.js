import { chmodSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import t from 'tap'
import { CHECKOUT, COMMANDS, declarationOf, run, SYSTEM_PATH } from '../support/concorde.js'
import { Project } from '../support/project.js'

const read = (path) => readFileSync(join(CHECKOUT, path), 'utf8')
const { bin, version } = JSON.parse(read('package.json'))
const executableOf = (name) => `concorde-${name.replaceAll(' ', '-')}`
const project = new Project(t)

t.test('--version prints the version of the package', async (t) => {
  t.match(project.concorde(['--version']), { status: 0, stdout: `concorde ${version}\n` })
})

t.test('--help lists every command, and no command at all is a usage error', async (t) => {
  const { status, stdout } = project.concorde(['--help'])
  t.equal(status, 0)
  for (const { name } of COMMANDS) t.match(stdout, `\n  ${name} `)
  t.match(project.concorde([]), { status: 2, stdout })
})

t.test("each executable in package.json's bin runs alone and explains its flags", async (t) => {
  t.strictSame(Object.keys(bin), ['concorde', ...COMMANDS.map(({ name }) => executableOf(name))])
  for (const { name } of COMMANDS) {
    const { status, stdout } = run([join(CHECKOUT, bin[executableOf(name)]), '--help'])
    const flags = Object.entries(declarationOf(name).parameters)
      .filter(([, { position }]) => !position)
      .map(([flag]) => flag)
    const unexplained = [...flags, 'root', 'stdin', 'jq'].filter(
      (flag) => !new RegExp(`^  --?${flag} `, 'm').test(stdout),
    )
    t.strictSame({ status, unexplained }, { status: 0, unexplained: [] }, name)
    t.match(stdout, `usage: concorde ${name}`)
  }
})

t.test('the dispatcher and the executable print the same help, also for -h', async (t) => {
  const direct = run([join(CHECKOUT, bin['concorde-grant']), '--help'])
  t.strictSame(project.concorde(['grant', '-h']), direct)
})

t.test("every command's page has the eight sections, in order and filled", async (t) => {
  const expected = 'NAME,SYNOPSIS,DESCRIPTION,OPTIONS,OUTPUT,EXIT STATUS,EXAMPLES,SEE ALSO'
  const pages = readdirSync(join(CHECKOUT, 'man')).filter((file) => file.slice(0, -3) in bin)
  t.ok(pages.length >= COMMANDS.length)
  for (const file of pages) {
    const filled = [...read(`man/${file}`).matchAll(/^## (.+)\n\n(?!## )./gm)]
    t.equal(filled.map(([, heading]) => heading).join(), expected, file)
  }
})

t.test('any other name runs a concorde-* program on PATH', async (t) => {
  const script = '#!/bin/sh\nprintf "%s|" "$@"; cat; exit 7\n'
  for (const name of ['hello', 'grant']) {
    project.write({ [`../tools/concorde-${name}`]: script })
    chmodSync(project.path(`../tools/concorde-${name}`), 0o755)
  }
  const withPath = (folder, args) =>
    project.run([join(CHECKOUT, bin.concorde), ...args], {
      env: { PATH: `${folder}:${SYSTEM_PATH}` },
      input: 'in',
    })
  const tools = project.path('../tools')
  t.match(withPath(tools, ['hello', 'a b', '--x']), { status: 7, stdout: 'a b|--x|in' })
  t.match(withPath(tools, ['grant', '-h']), { status: 0 }, 'which cannot replace a built-in one')
  t.match(withPath('../tools', ['hello']), { status: 2 }, 'but not from a relative folder')
})
