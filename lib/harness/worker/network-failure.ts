import { Refusal } from '../../base/errors/refusal.ts'
import { modelMapFile } from '../../base/programs/model-map.ts'
import { listed } from '../../base/text/text.ts'
import { withHosts } from '../../kernel/sandbox/network.ts'
import type { Agent } from '../backends/common/backend.ts'
import type { Attempt } from './attempt.ts'

/** Adds to a worker's failure what became of its connections. The agents say only "Connection error". */
export function explainNetwork(failure: Refusal, { network }: Attempt, agent: Agent): Refusal {
  if (!network) return failure
  const { fields } = failure
  const { refused, failures } = network
  const { place, value } = agent.networkSetting
  const causes = [
    ...(refused.length > 0 ? [`refused to connect to ${listed(refused)}`] : []),
    ...failures,
  ]
  if (causes.length === 0) return failure
  return new Refusal({
    ...fields,
    detail: `the worker's sandbox ${causes.join('; ')}, and ${fields.detail}`,
    ...(refused.length > 0 && {
      remedy: `If the worker needs that, add to ${place} in ${modelMapFile()}: "network": ${JSON.stringify(withHosts(value, refused))}`,
    }),
  })
}
