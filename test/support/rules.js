import assert from 'node:assert/strict'
import { concorde } from './concorde.js'

/**
 * Makes one test of each case in `cases`, a list of `{ rule, when, fails, passes, at }`, over a
 * committed `project` that has no finding. `fails` and `passes` each edit the project: the first must
 * draw `rule` at `at` (`path` or `path:line`), and the second, a near miss, must not draw it at all.
 * `says` may give a pattern for the finding's message and remedy.
 */
export function testRules(t, project, cases) {
  t.test('the project that the cases start from has no finding', async (t) => {
    t.strictSame(project.concorde(['spec-validation']).json.findings, [])
  })
  for (const { rule, when, fails, passes, at, says = /./ } of cases) {
    t.test(`${rule}: ${when}`, async (t) => {
      const found = await findingsOfRule(project, rule, fails)
      const isThere = ({ source, line }) => at === source || at === `${source}:${line}`
      const finding = found.find(isThere)
      t.ok(finding !== undefined, `is found at ${at}`, { found })
      t.match(`${finding?.message}\n${finding?.remediation}`, says)
      if (!passes) return
      const wrongly = await findingsOfRule(project, rule, passes)
      t.strictSame(wrongly, [], 'and not in a near miss')
    })
  }
}

async function findingsOfRule(project, rule, edit) {
  try {
    edit(project)
    const { findings, error } = await project.invoke('spec-validation')
    assert.notEqual(error?.code, 'internal_error', error?.message)
    return findings.filter(({ rule_id }) => rule_id === rule)
  } finally {
    undoEdits(project)
  }
}

export function findingsAfter(project, edit) {
  try {
    edit(project)
    return project.concorde(['spec-validation']).json.findings
  } finally {
    undoEdits(project)
  }
}

function undoEdits(project) {
  project.run(['sh', '-c', 'git reset --quiet --hard && git clean --quiet --force -d'])
}

export function allRules() {
  return concorde(['spec-validation', '--rules']).json.result.rules
}
