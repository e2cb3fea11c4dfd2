import assert from 'node:assert/strict'
import { cpSync } from 'node:fs'
import { join } from 'node:path'
import { CHECKOUT, run } from '../support/concorde.js'
import { Project } from '../support/project.js'

export const BASE = '/shop/'
export const REPOSITORY = 'https://example.invalid/shop'

/** The example shop, committed, with the Spec tools installed. */
export function shop(t) {
  const project = new Project(t).install('--parts', 'spec')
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

const AWKWARD = `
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

/** Text that a Vue template would choke on or run, and names that VitePress treats specially. */
function addAwkwardDocuments(project) {
  const entry = 'specs/payments/module.md'
  return project
    .editJson(`${entry}.json`, ({ defines }) => {
      defines[1].id = 'realization.payments.renamed'
    })
    .write({
      [entry]: project.read(entry) + AWKWARD,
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
  // The user's own environment, since it tells npm where its packages are.
  const env = {
    ...process.env,
    NODE_OPTIONS: '',
    DOCSITE_BASE_URL: BASE,
    DOCSITE_REPOSITORY: REPOSITORY,
  }
  const npm = (...args) => run(['npm', '--prefix', 'docsite', ...args], { cwd: clone.root, env })
  const installed = npm('ci', '--prefer-offline', '--no-audit', '--no-fund')
  assert.equal(installed.status, 0, installed.stderr)
  const built = npm('run', 'build')
  assert.equal(built.status, 0, built.stderr)
  return { origin, clone, npm, built }
}
