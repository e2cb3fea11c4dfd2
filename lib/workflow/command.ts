import type { WorkflowReport } from '#schemas/workflow-report'
import type { Reply } from '../cli/declaration.ts'
import { errorMessages } from '../cli/errors.ts'
import { reportText } from './report-text.ts'

export const MODE_PARAMETER = {
  type: 'string',
  choices: ['interactive', 'no-ask'],
  help: 'Whether the workflow stops for decisions, or makes them itself.',
} as const

export function reportReply(output: WorkflowReport, format?: string): Reply {
  return {
    output,
    text: format === 'text' ? reportText(output) : undefined,
    ...(format !== 'text' &&
      errorMessages([output.error], 'concorde workflow report --format text')),
    exitCode: output.status === 'ok' ? 0 : 1,
  }
}
