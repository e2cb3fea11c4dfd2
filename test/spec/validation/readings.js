import { projectWith } from '../../support/project.js'

/**
 * Makes one test of each of `rows`, from a single run over a project in which each is a document of
 * Module `a`. A row is `[title, markdown, ...findings]`. A finding is `[rule, line, pattern]`, and
 * the document must draw exactly those. `ID` in the Markdown becomes a name of the row's own.
 */
export function testReadings(t, { modules = { a: {} }, concepts, files, role }, rows) {
  const documents = Object.fromEntries(
    rows.map(([, markdown], index) => [`d${index}`, markdown.replace(/\bID\b/g, `d${index}`)]),
  )
  const a = { ...modules.a, documents: { ...modules.a.documents, ...documents } }
  const project = projectWith(t, { modules: { ...modules, a }, concepts, files, parts: ['spec'] })
  for (const name of role ? Object.keys(documents) : []) {
    project.editJson(`specs/a/${name}.md.json`, ({ document }) => Object.assign(document, { role }))
  }
  const { findings } = project.concorde(['spec-validation']).json

  for (const [index, [title, , ...expected]] of rows.entries()) {
    t.test(title, async (t) => {
      const found = findings.filter(({ source }) => source === `specs/a/d${index}.md`)
      t.strictSame(
        found.map(({ rule_id, line }) => [rule_id, line]),
        expected.map(([rule, line]) => [rule, line]),
        'draws these findings',
        { found },
      )
      for (const [at, [, , says = /./]] of expected.entries()) {
        t.match(`${found[at]?.message}\n${found[at]?.remediation}`, says)
      }
    })
  }
}

/** An edit for `testRules` that replaces the file at `path`. */
export function writing(path, text) {
  return (project) => project.write({ [path]: text })
}

export function fence(info, body) {
  return `\`\`\`${info}\n${body}\n\`\`\`\n`
}
