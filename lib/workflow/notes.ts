import type { WorkflowNotes } from '#schemas/workflow-notes'

/** Builds the `workflow` field of a run's output. Fields that are not given are empty. */
export function workflowNotes(given: Partial<WorkflowNotes>): WorkflowNotes {
  const lists = { decision_points: [], decisions: [], deviations: [], notes: [] }
  return { ...lists, blocking: null, data: {}, ...given }
}
