/** Turns the commands that the project's files show into candidates, so that no work is done twice. */
import { type CommandKind, commandsIn, type ProjectCommand } from '../../base/project/scripts.ts'
import type { Candidate, Place } from './candidate.ts'
import type { Files } from './files.ts'
import { isWorkspace, scriptCandidates } from './npm.ts'
import { PYTHON_TOOLS, pythonCommand } from './python.ts'
import { safeForm } from './script-steps.ts'
import { recipeOf, TOOLS, toolCommand } from './tools.ts'

const KINDS: CommandKind[] = ['test', 'lint', 'types']

/** A workspace's script that runs those of its members. */
const DELEGATES =
  /\s(?:--workspaces|-ws)\b|\bpnpm\b.*\s(?:-r|--recursive|recursive|--filter)\b|\byarn workspaces\b|\b(?:turbo|lerna|nx|wsrun|moon)\s|\btsc (?:-b|--build)\b/

/** One that searches all folders by itself: it names no path but ".". */
const SEARCHES_ALL =
  /^(?:vitest(?: run)?|jest|node --test|eslint|oxlint|xo|biome \w+|prettier)(?: (?:\.|-\S+))*$/

/** These only start other commands, each in an environment that they would first have to download. */
const LAUNCHERS = ['tox', 'nox']

export function findCandidates(project: Files, places: Place[], python?: string): Candidate[] {
  const chosen: Candidate[] = []
  for (const place of places) {
    for (const kind of KINDS) {
      for (const found of commandsIn(project, place.folder, kind)) {
        for (const candidate of candidatesOf(project, place, found, python)) {
          const wider = chosen.find((each) => covers(project, each, candidate))
          if (!wider) chosen.push(candidate)
          else if (isWorthTryingAfter(wider, candidate))
            wider.parts = [...(wider.parts ?? []), candidate]
        }
      }
    }
  }
  return chosen
}

function candidatesOf(
  project: Files,
  place: Place,
  found: ProjectCommand,
  python?: string,
): Candidate[] {
  const { kind, command, script } = found
  if (script) return scriptCandidates(project, place, script, kind)
  const [program = '', target = ''] = command.split(' ')
  const recipe = program === 'make' ? recipeOf(project, place.folder, target) : ''
  // A target that watches or rewrites files cannot be given other flags.
  if (recipe.split('\n').some((line) => safeForm(line) !== line)) return []
  const name = /^[a-z]/.test(target) && command !== 'ruff check' ? `${program}-${target}` : program
  const plain = { ...place, name, kind, command, runs: [recipe || command] }
  if (PYTHON_TOOLS.includes(program)) {
    return [{ ...plain, ...pythonCommand(project, place.folder, found, python) }]
  }
  return [{ ...plain, ...toolCommand(project, place.folder, command) }]
}

/** Whether `wider`, in the same folder or one above, does the work of `other` too. */
function covers(project: Files, wider: Candidate, other: Candidate): boolean {
  if (wider.kind !== other.kind || !other.folder.startsWith(wider.folder)) return false
  const [program, otherProgram] = [programIn(wider), programIn(other)]
  if (wider.folder === other.folder) {
    if (LAUNCHERS.includes(otherProgram)) return ['pytest', ...LAUNCHERS].includes(program)
    const words = wider.command.split(' ').slice(0, 2).join(' ')
    return otherProgram === 'make' && other.runs.some((recipe) => recipe.includes(words))
  }
  if (wider.isScript) {
    const reachesMembers = (line: string) =>
      DELEGATES.test(line) ||
      (SEARCHES_ALL.test(line) && other.runs.some((own) => own.startsWith(`${line.split(' ')[0]}`)))
    return (
      other.isScript === true &&
      isWorkspace(project, wider.folder) &&
      wider.runs.some(reachesMembers)
    )
  }
  if (program.replace(/^\.\/|w$/g, '') !== otherProgram.replace(/^\.\/|w$/g, '')) return false
  if (program === 'cargo') return wider.command === `${other.command} --workspace`
  if (program === 'pytest') return !namesTestPaths(project, wider.folder)
  return (
    TOOLS[program]?.coversBelow === true && (wider.name === other.name || wider.kind === 'test')
  )
}

/** A member's own script, or a target that sets the scene, may pass where the wider command fails. */
function isWorthTryingAfter(wider: Candidate, other: Candidate): boolean {
  return (
    programIn(other) === 'make' ||
    wider.isScript ||
    (programIn(wider) === 'pytest' && wider.folder !== other.folder)
  )
}

function programIn({ command }: Candidate): string {
  return command.split(' ')[0] ?? ''
}

function namesTestPaths(project: Files, folder: string): boolean {
  return ['pyproject.toml', 'pytest.ini', 'setup.cfg', 'tox.ini'].some((name) =>
    /^testpaths\b/m.test(project.text(folder + name) ?? ''),
  )
}
