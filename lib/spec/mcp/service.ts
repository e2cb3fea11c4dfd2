import type { Envelope } from '#schemas/envelope'
import type { Grant } from '#schemas/grant'
import type { Impact } from '#schemas/impact'
import { toErrorRecord } from '../../base/errors/error-record.ts'
import type { CommandName } from '../../cli/call.ts'
import type { Service } from '../../cli/mcp/serve.ts'
import type { Tool } from '../../cli/mcp/tool.ts'

export const SPEC_SERVICE: Service = {
  name: 'concorde-spec',
  instructions:
    "These tools answer from the project's Specs as they are saved now, and change nothing. " +
    'Their current folder is the project root, so write every path from there.',
  tools: {
    modules: query('modules', {}),
    module: query('module show', { id: 'id' }),
    context: query('context', { id: 'id' }),
    impact: { ...query('impact', { paths: 'paths' }, impactAnswer), required: ['paths'] },
    boundary: query('grant', { modules: 'modules', task_type: 'type' }, boundaryAnswer),
    validate: query('spec-validation', { target: 'target' }, (envelope) => envelope),
    why: query('why', { path: 'path', modules: 'modules', task_type: 'type' }),
  },
  failure: (refusal) => ({ error: toErrorRecord(refusal) }),
}

/** Only a refusal is a failure. Invalid Specs and a denied path are what the caller asked about. */
function query(
  command: CommandName,
  parameters: Tool['arguments'],
  pick = ({ result }: Envelope): unknown => result,
): Tool {
  return {
    command,
    arguments: parameters,
    readOnly: true,
    async answer({ invoke }) {
      const envelope = (await invoke()) as Envelope
      return pick(envelope)
    },
  }
}

function impactAnswer({ result }: { result: unknown }) {
  const { paths, modules } = result as Impact
  return { paths: paths.map((each) => ({ path: each.path, modules: each.modules })), modules }
}

function boundaryAnswer({ result }: { result: unknown }) {
  const { context_identity, entries } = result as Grant
  return { context_identity, entries }
}
