import assert from 'node:assert/strict'
import { cpSync, readdirSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { CHECKOUT, run } from './concorde.js'
import { Project } from './project.js'

export const BASE = '/shop/'
export const REPOSITORY = 'https://example.invalid/shop'

/** The example shop, committed, with only the Spec tools installed unless `parts` says otherwise. */
export function shop(t, parts = 'spec') {
  const project = new Project(t).install('--parts', parts)
  const [config] = project.concorde(['init', '--propose', '--name', 'Shop']).json.result.files
  const ignored = project.read('.gitignore')
  cpSync(join(CHECKOUT, 'share/example/project'), project.root, { recursive: true })
  return project.write({ [config.path]: config.content, '.gitignore': ignored }).commit('Start')
}

export function propose(project, ...flags) {
  const { status, json, stderr } = project.concorde(['docsite', '--propose', ...flags])
  assert.equal(status, 0, stderr)
  return json
}

export function apply(project, proposal) {
  const input = JSON.stringify(proposal)
  return project.concorde(['docsite', '--apply', '--proposal', '-'], { input })
}

/** Builds the site without its packages, so with no colours in code and with empty drawings. */
export async function writePages(t, project) {
  const { runSite } = await import(project.path('docsite/scripts/concorde.mjs'))
  const warned = t.capture(console, 'warn')
  const logged = t.capture(console, 'log')
  await runSite(project.path('docsite'), ['build'], {
    highlight: async () => '',
    draw: async () => ({ light: '', dark: '', labels: [] }),
    miniSearch: '',
  })
  const warnings = warned.args().flat()
  assert.match(logged.args().join(), /^Wrote/)
  for (const each of [logged, warned]) each.restore()
  return { folder: project.path('docsite/build'), warnings }
}

export function bytesIn(folder) {
  return readdirSync(folder, { recursive: true })
    .map((name) => statSync(join(folder, name)))
    .reduce((sum, stats) => sum + (stats.isFile() ? stats.size : 0), 0)
}

/** Installs the site's packages, and gives a function that runs npm there. */
export function installSite(project, variables = {}) {
  // The user's own environment, since it tells npm where its packages are.
  const env = { ...process.env, NODE_OPTIONS: '', ...variables }
  const npm = (...args) => run(['npm', '--prefix', 'docsite', ...args], { cwd: project.root, env })
  const installed = npm('ci', '--prefer-offline', '--no-audit', '--no-fund')
  assert.equal(installed.status, 0, installed.stderr)
  return npm
}

const AWKWARD = `
\`\`\`d2
Payments -> Checkout
Ledger; Shop; Charging code
\`\`\`

See [the code](../../src/payments/payments.js#L3).

## Awkward <task> {{ 1 + 1 }} </script> {#awkward}

Run merge <task> with {{ 6 * 7 }} and <summary>, then <script>window.hacked = true</script>.
<img src="missing.png" onerror="window.hacked = true"> Press <kbd>Enter</kbd>. </div>

<task>
A [link after a tag](promises.md#req.payments.retry) and a [dead one](nowhere.md).

<script>

Prose **after** an unclosed script, about a xylophone. <!-- @include: ../../package.json -->

::: tip {.red}

\`\`\`no-such-language
{{ fenced }} import.meta.env.MODE __VITE_ASSET__logo__
\`\`\`

\`\`\`d2 illustrative
shape: sequence_diagram
Payments -> Gateway: attempt
Gateway -> Payments: approved
Payments -> Ledger: posting
\`\`\`

\`\`\`d2 illustrative
broken -> {
\`\`\`
`

const SIMILAR_ID = `
### req.payments.retry-delay — Payments retry after a retry delay

Payments SHALL wait before the retry that req.payments.retry asks for.
`

/** Text that a page could take for markup, awkward file names, and diagrams that are wrong. */
function addAwkwardDocuments(project) {
  const entry = 'specs/payments/module.md'
  return project
    .editJson(`${entry}.json`, ({ defines }) => {
      defines[1].id = 'realization.payments.renamed'
    })
    .write({
      [entry]: project.read(entry) + AWKWARD,
      'specs/payments/promises.md': project.read('specs/payments/promises.md') + SIMILAR_ID,
      'docs/README.md':
        '# Shop guide\n\n![Logo](logo.svg)\n\nRead [the steps](how-to/) and [Payments](../specs/payments/module.md#uses-ledger).\n',
      'docs/logo.svg':
        '<svg xmlns="http://www.w3.org/2000/svg" width="40" height="40"><circle cx="20" cy="20" r="20" fill="teal"/></svg>',
      'docs/how-to/README.md': '# How to\n\nSee [refunds](<[id] refunds.md#twice-1>).\n',
      'docs/how-to/[id] refunds.md': '# Refund </script> <id>\n\n## Twice\n\na\n\n## Twice\n\nb\n',
      'docs/dist.md': '---\ntitle: Shipping\n---\n\nIt has no heading.\n',
      'docs/notes/first.md': '# Première $& note\n',
      'docs/specs/ledger/index.md': '# Not the Ledger\n',
    })
    .editJson('docsite/site.json', (site) => {
      site.userDocs = { path: '../docs' }
      site.customDocs = [
        { label: 'Spec Protocol', path: '../.concorde/protocol' },
        { label: 'Notes', path: '../docs/notes' },
      ]
    })
}

/** As on CI: a fresh clone, which lacks the installed bundles, and a site below a base path. */
export function builtShop(t) {
  const origin = shop(t)
  apply(origin, propose(origin))
  addAwkwardDocuments(origin).commit().git('clone', '--quiet', '.', '../clone')
  const clone = origin.at(origin.path('../clone'))
  const npm = installSite(clone, { DOCSITE_BASE_URL: BASE, DOCSITE_REPOSITORY: REPOSITORY })
  const built = npm('run', 'build')
  assert.equal(built.status, 0, built.stderr)
  return { origin, clone, npm, built }
}
