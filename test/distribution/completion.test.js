import { COMMANDS, DISPATCHER, declarationOf, SYSTEM_PATH } from '../support/concorde.js'
import { Project, projectWith } from '../support/project.js'
import t from '../support/tap.js'
import { openTerminal } from '../support/terminal.js'

const SPECS = {
  modules: { billing: { binds: ['src/'] }, ledger: { binds: ['books/'] } },
  files: { 'src/a.js': '', 'books/b.js': '', 'bookmark.txt': '' },
}
const project = projectWith(t, SPECS)
project.concorde(['task', 'open', 'retry', '--goal', 'Retry', '--modules', 'module.billing'])

const offered = (line, at = project, options = {}) =>
  at
    .concorde(['completion', 'fish', `--line=${line}`], options)
    .stdout.replace(/\t.*/g, '')
    .split('\n')
    .slice(0, -1)

t.test('each kind of word is completed', async (t) => {
  for (const [line, expected] of Object.entries({
    'concorde gra': ['grant-diff', 'grant', 'graph'],
    'concorde module s': ['show', 'split'],
    'concorde models ': ['set'],
    'concorde models --av': ['--available'],
    'concorde --v': ['--version'],
    'concorde --root ': [':folders'],
    'NO_COLOR=1 concorde --root . task me': ['merge'],
    'concorde grant --type review-': ['review-spec', 'review-code', 'review-architecture'],
    'concorde grant --type=te': ['--type=test'],
    'concorde grant --type test --t': [],
    'concorde grant --modules ': ['module.billing', 'module.ledger'],
    'concorde grant --modules module.billing,module.b': [],
    'concorde grant --modules "module.billing,module.l': ['module.billing,module.ledger'],
    'concorde module show --format json module.b': ['module.billing'],
    'concorde module add ': [],
    'concorde task merge ': ['retry'],
    'concorde task open ': [],
    'concorde task report retry --text "a b" --esc': ['--escalation'],
    'concorde impact --base ma': ['main'],
    'concorde install --parts spec,is': ['spec,issues'],
    'concorde schema workers': ['workers'],
    'concorde help task me': ['merge'],
    'concorde help bound': ['boundary'],
    'concorde audit --grant ': [':files'],
    'concorde impact a.js ': [':files'],
    'concorde sandbox -- ': [':programs'],
    'concorde sandbox -- ls --mod': [':files'],
    'concorde run plan_review --accept F1 ': [],
    'concorde setup --agents claude,cod': ['claude,codex'],
    'concorde issues list --operation code_r': ['code_review'],
    'concorde nope --': [],
  })) {
    t.strictSame(offered(line).sort(), expected.sort(), line)
  }
})

t.test('runs and kept work are completed wherever a command takes them', async (t) => {
  const task = project.at(project.path('.claude/worktrees/retry'))
  const own = task.concorde(['task-validation']).json.run_id
  const sandbox = 'sandbox --modules module.ledger --type implement -- touch books/new outside'
  project.concorde(sandbox.split(' '))
  const [{ id: unbound }] = project.concorde(['trace', 'list', '--kept']).json.kept
  for (const [line, at, expected] of [
    ['concorde run implement --input ', task, [own]],
    ['concorde run implement --run-id ', task, []],
    ['concorde task wait --run ', project, [own, unbound]],
    ['concorde task close retry --run r-', project, [own, unbound]],
    ['concorde trace show ', project, ['retry', own, unbound]],
    ['concorde trace prune --discard ', project, [unbound]],
  ]) {
    t.strictSame(offered(line, at), expected, line)
  }
})

// verifies: scenario.distribution.flags
t.test('every flag of every command is offered', async (t) => {
  for (const { name } of COMMANDS) {
    const input = { shell: 'bash', line: `concorde ${name} -` }
    const { output } = await declarationOf('completion').run(input, { folder: project.root })
    const flags = Object.entries(declarationOf(name).parameters).filter(
      ([, each]) => !each.position,
    )
    const words = output.candidates.map(({ word }) => word.replace(/^--?/, ''))
    t.strictSame(
      new Set(words),
      new Set([...flags.map(([flag]) => flag), 'root', 'stdin', 'jq', 'verbose', 'help']),
      name,
    )
  }
})

// verifies: scenario.distribution.installed-commands
t.test('only the commands of installed parts are offered', async (t) => {
  const words = offered('concorde ', new Project(t).install('--parts', 'issues'))
  t.strictSame(
    ['issues', 'help', 'task', 'grant'].filter((word) => words.includes(word)),
    ['issues', 'help'],
  )
})

t.test('outside a project and with broken Specs it is silent', async (t) => {
  const line = 'concorde grant --modules module.l'
  const silent = { status: 0, stdout: /^$/, stderr: /^$/ }
  const outside = { cwd: '../home', program: DISPATCHER }
  t.match(project.concorde(['completion', 'bash', '--line', line], outside), silent)
  t.strictSame(offered('concorde grant --root ../project --modules module.l', project, outside), [
    'module.ledger',
  ])

  const broken = projectWith(t, SPECS).write({ specs: null })
  t.strictSame(offered(line, broken), ['module.ledger'])
  for (const file of ['specs.json', 'install.json']) {
    broken.write({ [`.concorde/${file}`]: '{' })
    t.match(broken.concorde(['completion', 'bash', '--line', line]), silent, file)
  }
})

const LOAD = {
  bash: [['bash', '--norc', '-i'], 'eval "$(concorde completion bash)"'],
  zsh: [
    ['zsh', '-f', '-i'],
    'autoload compinit; compinit -u -D; eval "$(concorde completion zsh)"',
  ],
  'zsh, from $fpath': [
    ['zsh', '-f', '-i'],
    'concorde completion zsh > ~/_concorde; fpath+=~; autoload compinit; compinit -u -D',
  ],
  fish: [['fish', '--no-config', '-i'], 'concorde completion fish | source'],
}

// It tells what the shell made of the line, and passes on only the shell's own questions.
project.write({
  '../tools/concorde': `#!/bin/sh
[ "$1" = completion ] && exec ${project.launcher} "$@"
echo "<<$*>>"
`,
})
project.run(['chmod', '+x', '../tools/concorde'])

for (const [shell, [argv, load]] of Object.entries(LOAD)) {
  t.test(`Tab completes in ${shell}`, async (t) => {
    const env = { PATH: `${project.path('../tools')}:${SYSTEM_PATH}`, TERM: 'xterm' }
    const type = openTerminal(t, argv, project.options({ env }))
    await type(`${load}; concorde ready\r`, /<<ready>>/)
    for (const [keys, expected] of Object.entries({
      'concorde task mer\tre\t': 'task merge retry',
      'concorde grant --ty\timp\t--modules module.billing,module.l\t':
        'grant --type implement --modules module.billing,module.ledger',
      'concorde grant --type=imp\t': 'grant --type=implement',
      'concorde audit --grant bookm\t': 'audit --grant bookmark.txt',
      'concorde audit --grant=bookm\t': 'audit --grant=bookmark.txt',
      'concorde install boo\t': 'install books',
      'concorde sandbox -- mkfif\t': 'sandbox -- mkfifo',
      'concorde task open bookm\t': 'task open bookm',
      'true && ~/../tools/concorde module sh\t': 'module show',
    })) {
      const [, line] = await type(`${keys}\r`, /<<(.*?)\/?>>/)
      t.equal(line, expected)
    }
  })
}
