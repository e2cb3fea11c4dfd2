/** One session of a real agent under the guard, in which each of the guard's events has something to say. */
import { bash, edit, write } from './agents.js'
import { runAgent } from './other-agents.js'
import { projectWith } from './project.js'

const LEDGER = 'export const ledger = 1\n'
const PAY = 'export const pay = 1\n'
const PROMISES =
  '# Promises\n\n## req.pay.limit — Three attempts\n\nPay SHALL stop after three attempts.\n'

/** The focus is on Pay, which may import from no other Module. */
export function guardedProject(t, agent) {
  const project = projectWith(t, {
    modules: {
      root: { contains: ['pay', 'ledger'], trees: ['./'] },
      pay: { trees: ['src/pay/'], documents: { promises: PROMISES } },
      ledger: { trees: ['src/ledger/'] },
    },
    files: { 'src/pay/pay.js': PAY, 'src/ledger/ledger.js': LEDGER },
  })
  project.concorde(['setup', '--no-checks', '--agents', agent.backend])
  project.commit().concorde(['focus', 'src/pay'])
  return project
}

export function assertGuardedSession(t, project, agent, options) {
  const script = [
    write(project.path('src/ledger/new.js'), 'x\n'),
    edit(project.path('src/pay/pay.js'), PAY, `import '../ledger/ledger.js'\n${PAY}`),
    bash(`echo 2 >> '${project.path('src/ledger/ledger.js')}'; exit 3`),
    { text: 'Done.' },
    { text: 'I will leave it.' },
  ]
  const session = runAgent(project, agent, script, options)
  t.equal(session.status, 0, session.stderr)
  const heard = listNews(session)
  t.match(heard[0], /stop after three attempts/, 'the start: the promises')
  t.match(heard[0], 'never use the shell to get round', 'the guidance')
  t.match(heard[1], /module\.ledger.*concorde focus/, 'before an edit: the refusal')
  t.notOk(project.has('src/ledger/new.js'))
  t.match(heard[2], /src\/pay\/pay\.js:1.*module\.ledger/, 'after an edit: the import')
  t.match(heard[3], /outside the focus.*src\/ledger\/ledger\.js/, 'after a command: the file')
  t.equal(project.read('src/ledger/ledger.js'), `${LEDGER}2\n`, 'which is not reverted')
  t.match(heard[4], /src\/pay\/pay\.js:1/, 'before it stops: what still stands')
  t.equal(heard.length, 5, 'and that only once')
  return session
}

/** For each request of the conversation, as one line, the texts that no earlier request had. */
function listNews({ requests }) {
  const seen = new Map()
  return requests
    .filter(({ body }) => body?.tools?.length > 0)
    .map(({ body }) => {
      const counts = new Map()
      const news = listTexts(body).filter((text) => {
        counts.set(text, (counts.get(text) ?? 0) + 1)
        return counts.get(text) > (seen.get(text) ?? 0)
      })
      for (const [text, count] of counts) seen.set(text, count)
      return news.join(' ').replaceAll('\n', ' ')
    })
}

function listTexts(value) {
  if (typeof value === 'string') return [value]
  return Object.values(value ?? {}).flatMap(listTexts)
}
