/** `setup --only`: for a team that wants the guard or the gate, and no tasks. */
import { Refusal, usageError } from '../../base/errors/refusal.ts'
import { didYouMean } from '../../base/errors/suggest.ts'
import type { Part } from '../../base/parts.ts'
import type { Project } from '../../base/project/project.ts'
import { readInstalled } from '../install/receipt.ts'

const PARTS_OF_WAY = {
  guard: ['spec', 'execution'],
  gate: ['method'],
} satisfies Record<string, Part[]>

export type Way = keyof typeof PARTS_OF_WAY

const WAYS = Object.keys(PARTS_OF_WAY) as Way[]

export function parseWays(names: string[]): Way[] {
  return names.map((name) => {
    const way = WAYS.find((each) => each === name.toLowerCase())
    if (way) return way
    throw usageError(
      `--only takes guard, gate or both, and not "${name}"`,
      `${didYouMean(name, WAYS)}To have workers too, leave out --only.`,
    )
  })
}

export function listPartsOfWays(ways: Way[]): Part[] {
  return ways.flatMap((way) => PARTS_OF_WAY[way])
}

/** Only `uninstall` takes a part away, since it knows when that would strand a task. */
export function requireNoTasksInstalled(project: Project): void {
  if (!readInstalled(project)?.parts.includes('coordination')) return
  throw new Refusal({
    code: 'tasks_installed',
    detail: 'Concorde is installed here with tasks, and --only removes nothing',
    remedy:
      'Run concorde uninstall, which keeps your Specs and checks. Then run this command again.',
  })
}
