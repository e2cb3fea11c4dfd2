/**
 * The workflow that describes existing code in Specs. It can be started again, because finished
 * steps are not repeated.
 */
import type { StepResult } from '#schemas/workflow-step'
import type { RunStep } from '../../workflow/script.ts'
import type { StubModule } from './stubs.ts'

export const LAST_STEP = 'delivery'

export async function runBrownfield(
  step: RunStep,
  module: string,
  isInteractive: boolean,
): Promise<void> {
  const isOk = ({ status }: StepResult) => status === 'ok'
  const hasQuestions = ({ decision_points }: StepResult) => isInteractive && decision_points > 0

  const survey = await step('survey', ['run', 'survey', '--modules', module])
  if (!isOk(survey) || hasQuestions(survey)) return
  const scaffold = await step('scaffold', ['scaffold', '--input', survey.run_id])
  if (!isOk(scaffold)) return

  const { earlier_stubs = [], created_modules = [] } = scaffold.data as Record<string, StubModule[]>
  // Every Module is described before the workflow stops, so that all questions are asked together.
  const modules = [...sortProvidersFirst([...earlier_stubs, ...created_modules]), module]
  const described: StepResult[] = []
  for (const id of modules) {
    const argv = ['run', 'code_to_spec', '--modules', id]
    const description = await step(`describe:${id}`, argv, { independent: true })
    if (isInteractive && !isOk(description)) return
    described.push(description)
  }
  if (described.some(hasQuestions)) return

  const all = ['--modules', modules.join(',')]
  const panel = await step('spec_panel', ['run', 'spec_panel', ...all])
  if (isInteractive && !isOk(panel)) return
  if (!isOk(await step('validate', ['task-validation', '--adoption', ...all]))) return
  await step(LAST_STEP, ['delivery', '--adoption', ...all])
}

/**
 * Providers come first, so that a Module's Spec can rely on their promises. Modules in a cycle keep
 * their order.
 */
function sortProvidersFirst(stubs: StubModule[]): string[] {
  const waiting = [...stubs]
  const ordered: string[] = []
  while (waiting.length > 0) {
    const isReady = ({ uses }: StubModule) => !waiting.some(({ id }) => uses.includes(id))
    const next = waiting.splice(Math.max(0, waiting.findIndex(isReady)), 1)
    ordered.push(...next.map(({ id }) => id))
  }
  return ordered
}
