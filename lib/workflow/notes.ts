import type { WorkflowNotes } from '#schemas/workflow-notes'

/** An output's `workflow`, with nothing to tell but `told`. */
export function workflowNotes(given: Partial<WorkflowNotes>): WorkflowNotes {
  const lists = { decision_points: [], decisions: [], deviations: [], notes: [] }
  return { ...lists, blocking: null, data: {}, ...given }
}
