import type { ModuleSummary } from '#schemas/modules'
import type { CommandOutcome, Setup } from '#schemas/setup'
import { groupBy } from '../../base/collections.ts'
import { AGENT_HOOKS, GUARDED_AGENTS } from '../../base/programs/agent-hooks.ts'
import { count, listed } from '../../base/text/text.ts'
import { asText, type Branch, drawTrees, section, table } from '../../cli/text/layout.ts'

const INSTALLATION = {
  installed: 'Installed Concorde',
  updated: 'Updated the installation',
  unchanged: 'Concorde was installed already',
}

const CI_FILE = {
  written: 'written',
  unchanged: 'up to date',
  edited: 'kept with your edits',
  kept: 'not changed, see the notes',
}

/** What a person reads at the end of `concorde setup`. */
export function formatSetup(setup: Setup): string {
  const { installation, specs, modules, commands, notes, next } = setup
  const checks = commands.filter(({ check_id }) => check_id)
  const others = commands.filter(({ check_id }) => !check_id)
  const untried = others.filter(({ status }) => status === 'untried')
  const failures = others.filter(({ status }) => status !== 'untried')
  const amount = count(modules.length, 'Module')
  return asText([
    `${INSTALLATION[installation]}, and ${specs === 'written' ? 'wrote' : 'kept the'} Specs of ${amount}.`,
    describeGuard(setup),
    ...section('Changed by concorde fix, which added a glossary', setup.mended),
    ...section('Checks', table(checks.map(formatCheckRow))),
    ...section('Tests that fail already', checks.flatMap(formatLeftOutTests)),
    ...section('Commands that were not tried', untried.map(titleOf)),
    ...section('Commands that did not become checks', formatFailures(failures)),
    ...section(
      'CI',
      table(setup.pull_requests?.files.map(({ path, status }) => [path, CI_FILE[status]]) ?? []),
    ),
    ...section(
      'Notes',
      notes.flatMap(({ detail, fix }) => [detail, `  ${fix}`]),
    ),
    ...section('Modules', drawModuleTree(modules)),
    ...section('Next', next),
  ])
}

function describeGuard({ agents }: Setup): string {
  return agents.length > 0
    ? `The guard's hooks are set for ${listed(agents.map((agent) => AGENT_HOOKS[agent].title))}.`
    : `No agent is guarded. To add one, run: concorde setup --no-checks --agents NAME, with one of ${GUARDED_AGENTS.join(', ')}`
}

function titleOf({ command, cwd }: CommandOutcome): string {
  return cwd === '.' ? command : `${command} in ${cwd}`
}

function formatCheckRow(outcome: CommandOutcome): string[] {
  const { check_id = '', seconds = 0, status } = outcome
  const added =
    status === 'untried' ? 'added, not tried' : `added, passes in ${Math.ceil(seconds)} s`
  const state = status === 'present' ? 'was there already' : added
  return [check_id, titleOf(outcome), state]
}

function formatLeftOutTests(outcome: CommandOutcome): string[] {
  const { check_id, module, left_out, cause, remedy, needs, log } = outcome
  if (!left_out) return []
  return [
    `${check_id} leaves out:`,
    ...left_out.map((name) => `  ${name}`),
    `With them, ${cause}`,
    `Log: ${log}`,
    needs
      ? `To run them too, replace the check. ${remedy}`
      : `Once they pass, delete the check from .concorde/checks/${module}.json, and run concorde setup again.`,
  ]
}

/** In a workspace, many commands fail for one reason. */
function formatFailures(failures: CommandOutcome[]): string[] {
  const groups = groupBy(failures, ({ cause, remedy }) => `${cause}\0${remedy}`)
  return [...groups.values()].flatMap((group) => {
    const { cause, remedy, log, status } = group[0] as CommandOutcome
    const details = [
      `Cause: ${cause}`,
      ...(log && status === 'failed' ? [`Log: ${log}`] : []),
      `To do: ${remedy}`,
    ]
    return [listed(group.map(titleOf), 5), ...details.map((line) => `  ${line}`)]
  })
}

function drawModuleTree(modules: ModuleSummary[]): string[] {
  const children = groupBy(modules, ({ parent }) => parent)
  const below = (parent: string | null): Branch[] =>
    (children.get(parent) ?? []).map(({ id, title }) => ({
      label: `${id}  ${title}`,
      children: below(id),
    }))
  return drawTrees(below(null))
}
