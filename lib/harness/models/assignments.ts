import type { Assignment, Assignments } from '#schemas/models-reply'
import { asRefusal } from '../../base/errors/refusal.ts'
import { fieldName } from '../../base/json/json.ts'
import { modelMapFile } from '../../base/programs/model-map.ts'
import { shellCommand } from '../../base/text/text.ts'
import { asText, section, table } from '../../cli/text/layout.ts'
import { chooseModel, resolveChoice } from './choice.ts'
import { requireLocalModel } from './map.ts'
import { limitsOf, listAllWorkers, readSettings, type Settings, type WorkerId } from './settings.ts'

/** Lists the model of every worker. A worker that could not start is listed with its problem. */
export function listAssignments(root: string): Assignments {
  const settings = readSettings(root)
  const workers = listAllWorkers().map((workerId) => assignmentOf(settings, workerId))
  return { workers, limits: limitsOf(settings), map: modelMapFile() }
}

function assignmentOf(settings: Settings, workerId: Required<WorkerId>): Assignment {
  const { backend, model, reasoning, chosenBy } = resolveChoice(settings, workerId)
  const nameOf = (key: keyof typeof chosenBy) => (chosenBy[key] ? fieldName(chosenBy[key]) : null)
  const known = {
    ...workerId,
    backend,
    model: model ?? null,
    reasoning: reasoning ?? null,
    chosen_by: {
      backend: nameOf('backend'),
      model: nameOf('model'),
      reasoning: nameOf('reasoning'),
    },
  }
  try {
    const local = requireLocalModel(chooseModel(settings, workerId).model, backend)
    return {
      ...known,
      id: typeof local === 'string' ? local : shellCommand(local.argv),
      problem: null,
    }
  } catch (error) {
    const { code, locatedDetail: detail, fields } = asRefusal(error)
    return { ...known, id: null, problem: { code, detail, remedy: fields.remedy } }
  }
}

export function assignmentsText({ workers }: Assignments): string {
  const rows = workers.map(({ operation, worker, backend, model, reasoning, id, chosen_by }) => [
    operation,
    worker,
    backend,
    model ?? '-',
    reasoning ?? '-',
    id ?? '-',
    [...new Set(Object.values(chosen_by).filter(Boolean))].join(', '),
  ])
  const problems = workers.flatMap(({ problem }) =>
    problem ? `${problem.detail}. ${problem.remedy}` : [],
  )
  return asText([
    ...table([
      ['OPERATION', 'WORKER', 'BACKEND', 'MODEL', 'LEVEL', 'LOCAL ID', 'CHOSEN BY'],
      ...rows,
    ]),
    ...section('Not ready to run:', [...new Set(problems)]),
  ])
}
