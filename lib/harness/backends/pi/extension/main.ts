/**
 * Concorde's extension inside pi. A failure here never lets a tool call through: pi does not start
 * if this fails to load, and blocks a tool whose handler throws.
 */
import { readFileSync, writeSync } from 'node:fs'
import { resolve } from 'node:path'
import { Levels } from '../../../../base/ownership/levels.ts'
import { withHome } from '../../../../base/process/environment.ts'
import { explainRefusal } from '../../common/explain-refusal.ts'
import { PATHS_IN_VIEW, type Policy, RESULT_TOOL } from '../policy.ts'
import { type Pi, textResult } from './api.ts'
import { noteResponses } from './responses.ts'
import { confinedTools } from './tools.ts'

const USES: Record<string, 'read' | 'write'> = { read: 'read', edit: 'write', write: 'write' }

export default function extension(pi: Pi): void {
  const policy: Policy = JSON.parse(readFileSync(process.env.CONCORDE_POLICY ?? '', 'utf8'))
  checkModelAndSetPrompt(pi, policy)
  guardFileTools(pi, policy)
  for (const tool of confinedTools(policy)) pi.registerTool(tool)
  stopOnResultOrLimit(pi, policy)
  noteResponses(policy.prefix + PATHS_IN_VIEW.lastResponse)
}

function checkModelAndSetPrompt(pi: Pi, { model: wanted, systemPrompt }: Policy): void {
  pi.on('before_agent_start', (_, { model }) => {
    // pi treats a model id as a pattern, and would silently use a similar model.
    const chosen = `${model?.provider}/${model?.id}`
    if (chosen === wanted) return { systemPrompt }
    writeSync(2, `pi has no model ${wanted}, and would take ${chosen} for it\n`)
    process.exit(1)
  })
}

function guardFileTools(pi: Pi, { root, prefix, boundary }: Policy): void {
  const levels = new Levels(boundary)
  pi.on('tool_call', ({ toolName, input }) => {
    const use = USES[toolName]
    if (!use) return undefined
    // pi would rewrite the path after this check, unless it is absolute and has only plain spaces.
    const typed = String(input.path)
      .replace(/^@|^file:\/\//, '')
      .replace(/\p{Zs}/gu, ' ')
    input.path = resolve(root, withHome(typed))
    const reason = explainRefusal(levels, root, use, input.path, prefix)
    return reason === undefined ? undefined : { block: true, reason }
  })
}

/** The round ends with the turn that gives the result, or that uses up the turns or the budget. */
function stopOnResultOrLimit(pi: Pi, policy: Policy): void {
  let hasResult = false
  let turnsLeft = policy.turnsLeft
  let budgetLeft = policy.budgetLeft ?? Number.POSITIVE_INFINITY
  pi.registerTool({
    name: RESULT_TOOL,
    label: 'Result',
    description: 'Gives the result of your job, and ends it. Call it last, and alone.',
    parameters: policy.resultSchema,
    async execute(_, result) {
      hasResult = true
      return { ...textResult('Received.'), details: result, terminate: true }
    },
  })
  pi.on('turn_end', ({ message }, context) => {
    turnsLeft--
    budgetLeft -= message.usage?.cost?.total ?? 0
    // pi ignores `terminate` if another tool was called in the same turn.
    if (hasResult || turnsLeft <= 0 || budgetLeft <= 0) context.abort()
  })
}
