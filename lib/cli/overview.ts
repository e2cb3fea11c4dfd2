import { groupBy } from '../base/collections.ts'
import type { CommandEntry } from '../base/installation/installation.ts'
import type { CommandName } from './call.ts'
import { columns } from './usage.ts'

/** In the order in which a change needs them, each with what it does in a few words. */
const DAILY: [CommandName, string][] = [
  ['setup', 'Prepare this project: install Concorde, and write the first Specs and checks'],
  ['status', 'Show the open tasks, what each waits for, and the next command to run'],
  ['focus', 'Hold the agent that you use to the Modules that you are working on'],
  ['task run', 'Take a change from its goal to a reviewed commit, with AI workers'],
  ['task open', 'Start a change by hand, in a branch and a worktree of its own'],
  ['delivery', "Check the task's work, and commit it"],
  ['task merge', 'Merge a delivered task into your branch'],
  ['why', 'Explain why a worker may or may not read or write a file'],
  ['fix', 'Update the Specs after files were added, renamed or deleted'],
]

/** The other commands, by their first word. */
const GROUPS: Record<string, string[]> = {
  Tasks: ['task', 'task-validation'],
  Workers: ['run', 'run-worker', 'models', 'workflow', 'scaffold'],
  'Write the Specs': [
    'init',
    'module',
    'promise',
    'import',
    'spec-validation',
    'registry',
    'docsite',
  ],
  'Query the Specs': ['modules', 'context', 'grant', 'impact', 'coverage', 'graph'],
  'Confine and check a change': [
    'sandbox',
    'gate',
    'audit',
    'check',
    'prove',
    'grant-diff',
    'drift',
  ],
  'Look things up': ['issues', 'trace', 'help', 'schema'],
  'Maintain the installation': ['install', 'update', 'uninstall', 'doctor', 'completion'],
}

/** Nobody types these, so they share one line. */
const STARTED_BY_PROGRAMS = ['ci', 'guard', 'project-mcp', 'spec-mcp']

const FOOTER = 'Each command takes --help, --root DIR, --stdin and --jq EXPR.'

/** `task` of `task open`. */
export function familyOf({ name }: CommandEntry): string {
  return name.replace(/ .*/, '')
}

/** What `concorde --help` prints: the commands of daily use, then a line for each other command or family. */
export function formatOverview(commands: CommandEntry[]): string {
  const daily = DAILY.filter(([name]) => commands.some((entry) => entry.name === name))
  const families = groupBy(commands, familyOf)
  const placed = [
    ...daily.map(([name]) => name),
    ...Object.values(GROUPS).flat(),
    ...STARTED_BY_PROGRAMS,
  ]
  const others = [...families.keys()].filter((family) => !placed.includes(family))
  const width = Math.max(
    ...[...families.keys(), ...daily.map(([name]) => name)].map(({ length }) => length),
  )
  const groups = Object.entries({ ...GROUPS, Other: others }).flatMap(([heading, words]) => {
    const rows = words.flatMap((word) => rowsFor(word, families.get(word) ?? []))
    return rows.length === 0 ? [] : `${heading}\n${columns(rows, width)}`
  })
  const started = STARTED_BY_PROGRAMS.flatMap((word) => families.get(word) ?? [])
  const startedLine =
    started.length > 0
      ? `Started by agents and CI: ${started.map(({ name }) => name).join(', ')}\n`
      : ''
  return [
    'usage: concorde COMMAND [ARGUMENT...]',
    `Every day\n${columns(daily, width)}`,
    ...groups,
    `${startedLine}${FOOTER} More: concorde help [COMMAND]\n`,
  ].join('\n\n')
}

/** What `concorde task --help` prints. */
export function formatFamilyOverview(family: string, members: CommandEntry[]): string {
  return [
    `usage: concorde ${family} COMMAND [ARGUMENT...]`,
    columns(members.map(({ name, summary }) => [name, summary])),
    `${FOOTER} More: concorde help ${family} [COMMAND]\n`,
  ].join('\n\n')
}

function rowsFor(family: string, members: CommandEntry[]): [string, string][] {
  const isOneRow = members.length > 1 && members.every(({ name }) => name !== family)
  if (!isOneRow) return members.map(({ name, summary }) => [name, summary])
  return [[`${family} ...`, members.map(({ name }) => name.slice(family.length + 1)).join(', ')]]
}
