import assert from 'node:assert/strict'

export function issueReport(key, fields) {
  return {
    report_key: key,
    tier: 'suggestion',
    severity: 'low',
    type: 'bug',
    subtype: null,
    title: `Something is wrong with ${key}`,
    description: 'It is wrong.',
    impact: 'Little.',
    basis: 'It was read.',
    owner_target_id: 'module.a',
    evidence: [{ path: 'src/a.txt', description: 'Here.' }],
    ...fields,
  }
}

export const REPORTING = ['issues', 'report', '--file', '-']

export function tryReport(project, key, fields, ...flags) {
  const input = JSON.stringify(issueReport(key, fields))
  return project.concorde([...REPORTING, ...flags], { input })
}

/** Reports an Issue, and gives its id. */
export function reportIssue(project, key, fields, ...flags) {
  const { json, stderr } = tryReport(project, key, fields, ...flags)
  assert.ok(json.receipt, stderr)
  return json.receipt.issue_id
}

export function closing(id, ...flags) {
  const reason = flags.includes('--reason') ? [] : ['--reason', 'resolved']
  return ['issues', 'close', id, ...reason, '--note', 'Fixed.', '--evidence', 'abc', ...flags]
}

export const showIssue = (project, id) => project.concorde(['issues', 'show', id]).json
