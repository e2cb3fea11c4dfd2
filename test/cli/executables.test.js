import { chmodSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { CHECKOUT, COMMANDS, declarationOf, run, SYSTEM_PATH } from '../support/concorde.js'
import { Project } from '../support/project.js'
import t from '../support/tap.js'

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
  const rows = [...stdout.replace(/\n {3,}/g, ' ').matchAll(/^ {2}(\S.*?) {2,}(.+)$/gm)]
  const named = rows.flatMap(([, name, text]) =>
    name.endsWith(' ...') ? text.split(', ').map((word) => name.replace('...', word)) : name,
  )
  t.strictSame(named.slice(0, 9), [
    ...['setup', 'status', 'focus', 'task run', 'task open'],
    ...['delivery', 'task merge', 'why', 'fix'],
  ])
  named.push(.../^Started by agents and CI: (.+)$/m.exec(stdout)[1].split(', '))
  t.strictSame([...new Set(named)].sort(), COMMANDS.map(({ name }) => name).sort())
  t.notMatch(stdout, /^Other$/m, 'each has its group in lib/cli/overview.ts')
  t.ok(stdout.split('\n').length <= 70, 'on a screen or so')
  t.match(project.concorde([]), { status: 2, stdout })
})

t.test('--help names only installed parts, and a family lists its own commands', async (t) => {
  const { stdout } = new Project(t).install('--parts', 'issues').concorde(['--help'])
  t.match(stdout, /^ {2}issues \.\.\. +archive, check/m)
  t.notMatch(stdout, /^ {2}(task|grant) |^Workers|^ {2}(run|why) /m)
  t.match(project.concorde(['task', '-h']).stdout, /^ {2}task open +Open a task/m)
})

// verifies: scenario.cli.alone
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
    t.match(stdout, `concorde schema ${declarationOf(name).result}. More: concorde help ${name}\n`)
  }
})

t.test('the dispatcher and the executable print the same help, also for -h', async (t) => {
  const direct = run([join(CHECKOUT, bin['concorde-grant']), '--help'])
  t.strictSame(project.concorde(['grant', '-h']), direct)
})

t.test("every command's page has the eight sections, in order and filled", async (t) => {
  const expected =
    /^NAME,SYNOPSIS,DESCRIPTION,OPTIONS,OUTPUT,EXIT STATUS,(ENVIRONMENT,)?EXAMPLES,SEE ALSO$/
  const pages = readdirSync(join(CHECKOUT, 'man')).filter((file) => file.slice(0, -3) in bin)
  t.ok(pages.length >= COMMANDS.length)
  for (const file of pages) {
    const filled = [...read(`man/${file}`).matchAll(/^## (.+)\n\n(?!## )./gm)]
    t.match(filled.map(([, heading]) => heading).join(), expected, file)
  }
})

// verifies: scenario.cli.external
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
