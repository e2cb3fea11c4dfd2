/** The trace of a task that went wrong, in a real browser and in the other formats. */
import { fileURLToPath, pathToFileURL } from 'node:url'
import { openBrowser } from '../support/browser.js'
import t from '../support/tap.js'
import { completing, merging, openTask } from '../support/tasks.js'
import { IS_THOROUGH } from '../support/users.js'
import { createFailedTask } from './failed-task.js'

const { project, task, run_id, refused } = createFailedTask(t)
const { page, problems } = await openBrowser(t)
const show = (...flags) => project.concorde(['trace', 'show', 'job', ...flags])
const all = (node) => [node, ...node.children.flatMap(all)]
const textsOf = (selector) => page.locator(selector).allInnerTexts()
const ROUNDS = [1, 2, 3, 4]

async function openPage(...flags) {
  project.write({ '../trace.html': show('--format', 'html', ...flags).stdout })
  await page.goto(pathToFileURL(project.path('../trace.html')).href)
}

async function listLinkedLogs() {
  const urls = await page
    .locator('a[href^="file:"]')
    .evaluateAll((links) => links.map((a) => a.href))
  return urls.map((url) => fileURLToPath(url)).filter((path) => path.endsWith('output.log'))
}

// verifies: scenario.kernel.failed-rounds
t.test("each round that failed is red, and leads to its own check's failure", async (t) => {
  await openPage()
  for (const n of ROUNDS) {
    const row = page.locator('tr', { hasText: `round ${n} (checks_failed)` })
    t.equal(await row.locator('td').first().innerText(), 'failed')
    await row.getByRole('link').click()
    const [reason] = await textsOf(':target')
    t.match(reason, new RegExp(`^implement ${run_id} › worker › round ${n} › check: suite\n`))
    t.match(reason, `✖ charges once (2ms)\n  AssertionError: expected right, got <b>wrong-${n}</b>`)
  }
  const text = await page.locator('body').innerText()
  t.equal(text.match(/wrong-4/g).length, 1, "the run's chain only refers to the last round")
  t.notMatch(text, /keeps rule|\[3\dm|[^\P{Cc}\n\t]/u)
  t.strictSame(await textsOf('tr.ok'), [])
  t.strictSame(problems, [])
})

t.test('a refused run and a worker that was started by hand are part of the task', async (t) => {
  t.match((await textsOf('tbody th')).slice(-3), [
    /^implement r-.* \(refused\)$/,
    `worker on sonnet ${refused.worker_run} (audit_violation)`,
    'round 1 (audit_violation)',
  ])
  t.match((await textsOf('section')).at(-1), /round 1\n.*outside the grant.*stray\.txt/s)
})

t.test("the agent's tokens and cost are in each format, summed up to the task", async (t) => {
  // Two replies, each of 9,000 tokens in, 3,000 from the cache and 500 out, at Sonnet's prices.
  const figures = ['24k', '1000', '$0.0708']
  const cellsOf = async (label) => (await textsOf(`tr:has-text("${label}") td`)).slice(2, 6)
  t.strictSame(await cellsOf('round 1 (audit_violation)'), [...figures, '2'])
  t.strictSame((await cellsOf('task job')).slice(0, 3), figures)
  t.strictSame((await textsOf('.totals dd')).slice(2, 5), figures)
  t.match(
    show('--format', 'tree').stdout,
    /^running +\S+( \S+s)? +24k +1000 +\$0\.0708 +\d+ +task job$/m,
  )
  const sums = { tokens_in: 18_000, tokens_cache_read: 6000, tokens_out: 1000, cost_usd: 0.0708 }
  t.has(show().json.rolled_up, sums)
})

t.test(
  'on a phone and on a desktop, in both themes, everything is in view and legible',
  async (t) => {
    for (const [width, colorScheme] of [320, 900, 1400].flatMap((w) => [
      [w, 'light'],
      [w, 'dark'],
    ])) {
      await page.setViewportSize({ width, height: 700 })
      await page.emulateMedia({ colorScheme })
      const seen = await page.evaluate(() => {
        const isInView = ({ left, right }) => left >= 0 && left < right && right <= innerWidth
        const parts = [...document.querySelectorAll('tbody th, td:not(:empty), .bar, pre, dd')]
        const status = getComputedStyle(document.querySelector('.failed td')).color
        const axes = [...document.querySelectorAll('td.axis')].map((cell) =>
          cell.getBoundingClientRect(),
        )
        return {
          hidden: parts.filter((part) => !isInView(part.getBoundingClientRect())).length,
          scrolls: document.documentElement.scrollWidth > innerWidth,
          axes: new Set(axes.map(({ left, right }) => `${Math.round(left)} ${Math.round(right)}`))
            .size,
          isBright: status.match(/\d+/g).reduce((sum, each) => sum + Number(each), 0) > 384,
        }
      })
      t.strictSame(
        seen,
        { hidden: 0, scrolls: false, axes: 1, isBright: colorScheme === 'dark' },
        `${width} ${colorScheme}`,
      )
    }
  },
)

t.test('--depth says what it leaves out, and keeps the errors', async (t) => {
  await openPage('--depth', '1')
  t.match((await textsOf('tbody th'))[1], '(checks_failed) [9 more below, with 4 errors]')
  t.equal((await textsOf('h3:has-text("check: suite")')).length, 4)
  t.strictSame(show('--depth', '0').json.omitted, { nodes: 13, errors: 7 })
  const { stdout } = show('--depth', '0', '--format', 'tree')
  for (const n of ROUNDS)
    t.match(stdout, new RegExp(`round ${n} › check: suite.*\n(  .*\n)*.*wrong-${n}`))
})

// verifies: scenario.kernel.moved-logs
t.test('the paths to the logs lead to them, also once the task has ended', async (t) => {
  t.equal((await listLinkedLogs()).length, 4)
  task.write({ 'src/a.txt': 'right\n' })
  if (IS_THOROUGH) task.concorde(['delivery'])
  t.equal(project.concorde(IS_THOROUGH ? merging('job') : completing('job', '--force')).status, 0)
  await openPage()
  t.match(
    (await listLinkedLogs()).map((log) => project.read(log)),
    ROUNDS.map((n) => `wrong-${n}`),
  )
  t.notMatch(await page.content(), '.concorde/tasks/')
  const checks = all(show().json).filter(({ kind, error }) => kind === 'check' && error)
  const logs = checks.flatMap(({ files }) => files)
  t.strictSame(logs, await listLinkedLogs())
  t.match(show('--format', 'tree').stdout, `log: ${logs[0]}`)
})

t.test(
  'a later task of the same name gets only its own work',
  { skip: !IS_THOROUGH },
  async (t) => {
    project.run(['git', 'branch', '--delete', '--force', 'concorde/job'])
    openTask(project, 'job').concorde(['check'])
    t.has(show().json.children, [{ metadata: { command: 'check' } }])
  },
)
