import { groupBy } from '../base/collections.ts'
import type { CommandEntry } from '../base/installation/installation.ts'
import { columns } from './usage.ts'

/** Each job with the first words of its commands, in the order in which a newcomer needs them. */
const JOBS: Record<string, string[]> = {
  'Set up a project': ['setup', 'install', 'update', 'uninstall', 'doctor', 'completion'],
  'Write the Specs': ['init', 'module', 'spec-validation', 'fix', 'registry', 'docsite'],
  'Ask the Specs': [
    ...['modules', 'context', 'grant', 'why'],
    ...['impact', 'coverage', 'graph', 'spec-mcp'],
  ],
  'Hold a change to them': ['sandbox', 'audit', 'check', 'grant-diff', 'drift'],
  'Run workers': ['run', 'run-worker', 'models', 'workflow', 'scaffold'],
  'Take a task from goal to merge': ['task', 'task-validation', 'delivery', 'project-mcp'],
  'Look things up': ['status', 'issues', 'trace', 'help', 'schema'],
}

const FOOTER = 'Each command takes --help, --root DIR, --stdin and --jq EXPR.'

/** `task` of `task open`. */
export function familyOf({ name }: CommandEntry): string {
  return name.replace(/ .*/, '')
}

/** What `concorde --help` prints: a line for each command or family, by job. */
export function overview(commands: CommandEntry[]): string {
  const families = groupBy(commands, familyOf)
  const placed = Object.values(JOBS).flat()
  const others = [...families.keys()].filter((family) => !placed.includes(family))
  const width = Math.max(...[...families.keys()].map(({ length }) => length))
  const jobs = Object.entries({ ...JOBS, Other: others }).flatMap(([job, words]) => {
    const rows = words.flatMap((word) => rowsFor(word, families.get(word) ?? []))
    return rows.length === 0 ? [] : `${job}\n${columns(rows, width)}`
  })
  return [
    'usage: concorde COMMAND [ARGUMENT...]',
    ...jobs,
    `${FOOTER} More: concorde help [COMMAND]\n`,
  ].join('\n\n')
}

/** What `concorde task --help` prints. */
export function familyOverview(family: string, members: CommandEntry[]): string {
  return [
    `usage: concorde ${family} COMMAND [ARGUMENT...]`,
    columns(members.map(({ name, summary }) => [name, summary])),
    `${FOOTER} More: concorde help ${family} [COMMAND]\n`,
  ].join('\n\n')
}

function rowsFor(family: string, members: CommandEntry[]): [string, string][] {
  const isFolded = members.length > 1 && members.every(({ name }) => name !== family)
  if (!isFolded) return members.map(({ name, summary }) => [name, summary])
  return [[`${family} ...`, members.map(({ name }) => name.slice(family.length + 1)).join(', ')]]
}
