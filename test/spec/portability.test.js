import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { CHECKOUT, COMMANDS, DISPATCHER, run } from '../support/concorde.js'
import { Project } from '../support/project.js'
import t from '../support/tap.js'
import { IS_THOROUGH } from '../support/users.js'

const SPEC_TOOLS = COMMANDS.filter(({ part }) => part === 'spec').map(({ name }) => name)
const pathOf = (name) => run(['which', name]).stdout.trim()

/** `works` runs a command with only Node and Git on PATH, without /proc and /sys, and as if on a Mac. */
function projectElsewhere(t) {
  const project = new Project(t).write({
    'src/a/a.js': "import '../b/b.js'\n",
    'src/b/b.js': '',
    '../darwin.cjs': "Object.defineProperty(process, 'platform', { value: 'darwin' })",
  })
  for (const name of ['node', 'git']) project.link(`../path/${name}`, pathOf(name))
  const elsewhere = {
    through: [pathOf('bwrap'), '--dev-bind', '/', '/', '--tmpfs', '/proc', '--tmpfs', '/sys'],
    env: {
      PATH: project.path('../path'),
      NODE_OPTIONS: `--require ${project.path('../darwin.cjs')}`,
    },
  }
  const tried = new Set()
  const works = (name, flags = '', input) => {
    const args = `${name} ${flags}`.trim().split(' ')
    const program = project.launcher ?? DISPATCHER
    const { status, stdout, stderr } = project.concorde(args, { ...elsewhere, program, input })
    t.equal(status, 0, `${args.join(' ')} ${status ? stderr + stdout : ''}`)
    tried.add(name)
    return stdout
  }
  return { project, works, tried }
}

// verifies: scenario.distribution.node-and-git
t.test('setup, the guard, status and the gate work with Node and Git alone', async (t) => {
  const { project, works } = projectElsewhere(t)
  project.write({ 'package.json': { scripts: { test: 'node ran.js' } } })
  project.write({ 'ran.js': "fs.writeFileSync('ran', '')" })
  const untried = { command: 'npm test', status: 'untried' }
  const first = JSON.parse(works('setup', '--agents opencode'))
  t.match(first, {
    commands: [untried],
    notes: [{ detail: /sandbox-exec.* was not found/ }, { fix: /--untried/ }],
  })
  t.notOk(project.has('.concorde/checks'))
  project.launcher = project.path('.concorde/bin/concorde')
  const saved = JSON.parse(works('setup', '--untried-checks')).commands
  t.match(saved, [{ ...untried, check_id: /\.test$/ }])
  t.notOk(project.has('ran'))

  project.commit()
  works('focus', 'src/b')
  const edit = JSON.stringify({ args: { filePath: 'opencode.json' } })
  t.match(works('guard', '--agent opencode --event before-edit', edit), '"refusal"')
  project.write({ 'src/b/new.js': '' })
  works('fix')
  works('status')
  works('gate', '--base HEAD')
})

t.test('the Spec tools work with Node and Git alone', async (t) => {
  const { project, works, tried } = projectElsewhere(t)
  works('install', '--parts spec')
  works('init', '--apply --proposal -', works('init', '--propose --name Shop'))
  const [{ id }] = JSON.parse(works('modules')).result.modules
  project.commit()
  works('module add', `module.b --title B --parent ${id} --bind src/b/`)
  works('module show', 'module.b')
  works('registry', '--write')
  works('fix', '--uses --glossary')
  works('spec-validation')
  works('context', 'module.b')
  works('grant', '--modules module.b --type implement')
  works('why', 'src/b/b.js --modules module.b --type implement')
  works('impact', '--base HEAD')
  works('grant-diff', '--base HEAD')
  works('promise add', 'module.b --id scenario.b.one --title One --when asked --then answered')
  works('promise show', 'scenario.b.one')
  project.write({
    'src/b/b.feature': 'Feature: B\n  Scenario: Two\n    When asked\n    Then answered\n',
  })
  works('import', 'src/b/b.feature --module module.b')
  works('coverage')
  works('graph')
  works('drift')
  works('docsite', '--apply --proposal -', works('docsite', '--propose'))
  const request = { jsonrpc: '2.0', id: 1, method: 'ping' }
  t.match(works('spec-mcp', '--jq .', `${JSON.stringify(request)}\n`), '"result"')
  works('focus', 'module.b')
  t.match(works('guard', '--agent opencode --event start', '{}'), 'module.b')
  works('doctor')
  if (!IS_THOROUGH) return
  works('module use', `module.b ${id}`)
  works('module unuse', `module.b ${id}`)
  works('module forbid', `module.b --package left-pad --reason small`)
  works('module unforbid', 'module.b --package left-pad')
  works('module expose', 'module.b src/b/b.js src/b/b.feature')
  works('module unexpose', 'module.b src/b/b.feature')
  works('module split', 'module.b --into module.c src/b/b.feature')
  works('module rename', 'module.c module.d')
  works('module merge', 'module.d --into module.b')
  project.write({ 'src/e/e.js': '', 'src/e/f.js': '' })
  works('module add', `module.e --title E --parent ${id} --bind src/e/e.js`)
  works('module bind', 'module.e src/e/f.js')
  works('module remove', 'module.e')
  t.strictSame(
    SPEC_TOOLS.filter((name) => !tried.has(name)),
    [],
    'none is left out',
  )
})

t.test("no Spec tool's bundle so much as names a thing of Linux's", async (t) => {
  const naming = (names) =>
    names.filter((name) => {
      const bundle = join(CHECKOUT, `dist/bin/concorde-${name.replace(' ', '-')}.cjs`)
      return /["'`](?:bwrap|mkfifo|\/proc|\/sys)\b/.test(readFileSync(bundle, 'utf8'))
    })
  t.strictSame(naming([...SPEC_TOOLS, 'sandbox']), ['sandbox'])
})
