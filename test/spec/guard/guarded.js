import assert from 'node:assert/strict'
import { loadCommand } from '../../support/concorde.js'
import { projectWith } from '../../support/project.js'
import { restore } from '../grants.js'

export const FORBIDDEN = "import '../shop/shop.js'\n"
export const ALLOWED = "import '../ledger/ledger.js'\n"
export const TEST = "// verifies: scenario.pay.retry\ntest('retries', () => pay())\n"
export const METADATA = 'specs/pay/module.md.json'

const PROMISES = `# Promises

## req.pay.limit — Three attempts

Pay SHALL stop after three attempts.

## scenario.pay.retry — A declined card

- GIVEN a declined card
- WHEN it is charged
- THEN Pay tries again
`

/** A project whose focus is `module.pay` at the start of each test. Pay may import only from Ledger. */
export function guardedProject(t) {
  const project = projectWith(t, {
    modules: {
      root: { contains: ['pay', 'ledger', 'shop'], trees: ['./'], open: { trees: ['docs/'] } },
      pay: {
        trees: ['src/pay/'],
        patterns: ['test/pay*.js'],
        uses: ['ledger'],
        documents: { promises: PROMISES },
      },
      ledger: { binds: ['src/ledger/'] },
      shop: { binds: ['src/shop/'] },
    },
    concepts: { charge: 'pay' },
    files: {
      '.gitignore': 'out/\n*.local.json',
      'docs/guide.md': '# Guide\n',
      'src/pay/pay.js': 'export const pay = 1\n',
      'src/ledger/ledger.js': 'export const ledger = 1\n',
      'src/shop/shop.js': 'export const shop = 1\n',
      'test/pay.test.js': TEST,
    },
  })
  project.write({
    '.concorde/checks/module.root.json': {
      checks: [{ id: 'check.test', argv: ['npm', 'test'], timeout_seconds: 60 }],
    },
  })
  const start = project.commit().git('rev-parse', 'HEAD')
  t.beforeEach(async () => {
    project.git('checkout', '--quiet', '--force', '-B', 'main', start)
    restore(project)
    await project.invoke('focus', { names: ['pay'] })
  })
  return project
}

let sessions = 0

/** Calls the hooks as Claude Code would, in this process. Each answer is `{ refusal, context, notice }`. */
export class Agent {
  constructor(project, cwd = project.root) {
    Object.assign(this, { project, cwd, id: `session-${sessions++}` })
  }

  async hook(event, fields) {
    const payload = JSON.stringify({ session_id: this.id, cwd: this.cwd, ...fields })
    const { root } = this.project
    const { text } = await loadCommand('guard').invoke({ root, agent: 'claude', event, payload })
    const { systemMessage = '', hookSpecificOutput: own = {}, reason } = JSON.parse(text || '{}')
    if (!this.mayFail) assert.doesNotMatch(systemMessage, /guard failed/)
    const refusal = own.permissionDecisionReason ?? reason ?? ''
    return { refusal, context: own.additionalContext ?? '', notice: systemMessage }
  }

  async start() {
    await this.hook('start')
    return this
  }

  /** The refusal for an edit, or `''`. */
  async ask(file_path, fields = { content: 'x' }) {
    return (await this.hook('before-edit', { tool_input: { file_path, ...fields } })).refusal
  }

  async write(path, content) {
    assert.equal(await this.ask(path, { content }), '')
    this.project.write({ [path]: content })
    return this.hook('after-edit', { tool_input: { file_path: path, content } })
  }

  /** `meanwhile` runs before the hook after the command. */
  async shell(command, meanwhile) {
    const before = await this.hook('before-shell', { tool_input: { command } })
    this.project.run(['sh', '-c', command])
    await meanwhile?.()
    return { ...(await this.hook('after-shell', { tool_input: { command } })), before }
  }
}
