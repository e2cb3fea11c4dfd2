/** The conflicts that a merge resolves without a person. */
import { smallProject } from '../support/project.js'
import { importTypeScript } from '../support/source.js'
import t from '../support/tap.js'
import { deliveredTask, merging, openTask } from '../support/tasks.js'

const { mergeJsonLists } = await importTypeScript('lib/coordination/merge/conflicts/added-items.ts')

const { keepBothSides } = await importTypeScript('lib/coordination/merge/conflicts/added-lines.ts')

const project = smallProject(t)
const merge = (...args) => project.concorde(merging(...args)).json

t.test(
  'lines that both sides add to a changelog are kept; anything else is a conflict',
  async (t) => {
    const OLD = '## 1.0\n\n- Old\n'
    const latin1 = (text) => Buffer.from(text, 'latin1')
    // Each row: the file at the base, on the branch, in the task, and merged.
    const resolved = {
      'src/CHANGELOG.md': [
        ...[
          `# Log\n\n${OLD}`,
          `# Log\n\n## Next\n\n- Ours\n\n${OLD}`,
          `# Log\n\n## Next\n\n- Theirs\n\n${OLD}`,
        ],
        `# Log\n\n## Next\n\n- Ours\n- Theirs\n\n${OLD}`,
      ],
      'src/Changes.rst': [
        'a\r\n',
        'a\r\n- ours\r\n',
        'a\r\n- theirs\r\n',
        'a\r\n- ours\r\n- theirs\r\n',
      ],
      'src/NEWS': ['a\n', latin1('a\né\n'), 'a\n=======\n', 'a\né\n=======\n'],
      'src/HISTORY.md': [undefined, '# H\n- ours\n', '# H\n- theirs\n', '# H\n- ours\n- theirs\n'],
    }
    const refused = {
      'src/changes.py': ['a\n', 'a\nours\n', 'a\ntheirs\n'],
      'src/old/CHANGELOG.md': ['- a\n', '- ours\n', '- a\n- theirs\n'],
    }
    const column = (rows, index) =>
      Object.fromEntries(
        Object.entries(rows).flatMap(([path, row]) => (row[index] ? [[path, row[index]]] : [])),
      )
    project.write(column({ ...resolved, ...refused }, 0)).commit()
    deliveredTask(project, 'added', column(resolved, 2))
    deliveredTask(project, 'clashing', column(refused, 2))
    project.write(column({ ...resolved, ...refused }, 1)).commit()

    t.same(merge('clashing', '--dry-run').dry_run.conflicts, Object.keys(refused))
    t.has(merge('added'), { merge: { combined: Object.keys(resolved).sort() } })
    for (const [path, row] of Object.entries(resolved)) {
      t.equal(project.run(['iconv', '-f', 'latin1', '-t', 'utf8', path]).stdout, row[3], path)
    }
  },
)

t.test('two tasks that each add a Module both merge, with valid Specs', async (t) => {
  for (const name of ['one', 'two']) {
    const task = openTask(project, name).write({ [`src/${name}/code.txt`]: '' })
    const flags = ['--title', name, '--parent', 'module.a', '--bind', `src/${name}/`]
    t.equal(task.concorde(['module', 'add', `module.${name}`, ...flags]).status, 0)
    task.commit(`concorde: deliver ${name}`)
  }
  t.same(merge('one').merge.combined, [])
  const forecast = merge('two', '--dry-run').dry_run
  t.has(forecast, { ready: true, conflicts: [] })
  t.ok(forecast.combined.includes('.concorde/specs.json'))
  t.same(merge('two').merge.combined, forecast.combined)
  const ids = project.readJson('.concorde/specs.json').modules.map(({ id }) => id)
  t.same(ids, ['module.a', 'module.one', 'module.two'])
  t.equal(project.concorde(['registry', '--check']).status, 0)
})

t.test("a Spec's lists are merged item by item, in the layout of our side", async (t) => {
  const merged = (...sides) => {
    const text = mergeJsonLists(...sides.map((side) => JSON.stringify(side, null, 2)))
    return text && JSON.parse(text)
  }
  const module = (id, ...entries) => ({ id, entries })
  t.same(merged(['b'], ['b', 'z'], ['a', 'b']), ['a', 'b', 'z'], 'a sorted list stays sorted')
  t.same(merged(['m', 'b'], ['m', 'b', 'z'], ['m', 'b', 'a']), ['m', 'b', 'z', 'a'])
  t.same(merged([module('a')], [module('a', 'x')], [module('a', 'y')]), [module('a', 'x', 'y')])
  t.same(merged({}, { uses: ['x'] }, { uses: ['y'] }), { uses: ['x', 'y'] })
  t.equal(merged(['a'], ['b'], ['a', 'c']), undefined, 'an item was replaced')
  t.equal(merged([], [module('a', 'x')], [module('a', 'y')]), undefined, 'one id was added twice')
  t.equal(merged({ title: 'A' }, { title: 'B' }, { title: 'C' }), undefined)
  t.equal(mergeJsonLists('[]', '[1]', '[2,'), undefined)

  const saved = (items) => `\ufeff{\r\n\t"keep":   [1, 2],\r\n\t"list": [${items}]\r\n}\r\n`
  t.equal(
    mergeJsonLists(saved(''), saved('"a"'), saved('"b"')),
    saved('\r\n\t\t"a",\r\n\t\t"b"\r\n\t'),
  )
})

t.test("an added line never comes under the other side's heading", async (t) => {
  const combined = (ours, theirs, isChangelog = true) => {
    const [start, base, middle, end] = [...'<|=>'].map((mark) => `${mark.repeat(41)}\n`)
    return keepBothSides(start + ours + base + middle + theirs + end, { isChangelog })
  }
  const never = '\n## It never\n\nLoses data.\n'
  t.equal(combined(never, 'It retries.\n', false), `It retries.\n${never}`)
  t.equal(combined('## 1.1.0\n\n- a\n\n', '- b\n\n'), '- b\n\n## 1.1.0\n\n- a\n\n')
  t.equal(combined('1.1\n---\n- a\n', '- b\n'), '- b\n1.1\n---\n- a\n')
  t.equal(
    combined('## 1.1.0\n- a\n', '## Unreleased\n- b\n'),
    '## Unreleased\n- b\n## 1.1.0\n- a\n',
  )
  t.equal(combined('## 1.1.0\n- a\n', '### Fixed\n- b\n'), '### Fixed\n- b\n## 1.1.0\n- a\n')
  const start = '## Unreleased\n### Added\n'
  t.equal(
    combined(`${start}- a\n\n### Removed\n- r\n\n`, `${start}- b\n\n`),
    `${start}- b\n- a\n\n### Removed\n- r\n\n`,
  )
  t.equal(combined('- a\n### Removed\n- r\n', '- b\n### Fixed\n- f\n'), undefined)
})
