/** Each agent's input and output, as its documentation gives them. */
import { loadCommand } from '../../support/concorde.js'
import t from '../../support/tap.js'
import { FORBIDDEN, guardedProject, METADATA } from './guarded.js'

const project = guardedProject(t)
const { root } = project
const snake = (tool_input) => ({ session_id: 's', cwd: root, tool_input })
const patch = (...lines) => ['*** Begin Patch', ...lines, '*** End Patch'].join('\n')

const LIKE_CLAUDE = {
  refusal: ({ hookSpecificOutput: it }) =>
    it.permissionDecision === 'deny' && it.permissionDecisionReason,
  context: ({ hookSpecificOutput }) => hookSpecificOutput.additionalContext,
  stop: ({ decision, reason }) => decision === 'block' && reason,
  notice: ({ systemMessage }) => systemMessage,
}

const AGENTS = {
  claude: { ...LIKE_CLAUDE, edit: (notebook_path) => snake({ notebook_path }) },
  codex: {
    ...LIKE_CLAUDE,
    edit: (path) => snake({ command: patch(`*** Add File: ${path}`, '+a') }),
  },
  gemini: {
    ...LIKE_CLAUDE,
    edit: (file_path) => snake({ file_path }),
    refusal: ({ decision, reason }) => decision === 'deny' && reason,
  },
  opencode: {
    edit: (filePath) => ({ sessionID: 's', cwd: root, args: { filePath } }),
    refusal: ({ refusal }) => refusal,
    context: ({ context }) => context,
    stop: ({ refusal }) => refusal,
    notice: ({ notice }) => notice,
  },
  cursor: {
    edit: (file_path) => ({
      ...{ conversation_id: 's', cursor_version: '3.9', cwd: '', workspace_roots: [root] },
      tool_input: { file_path },
    }),
    refusal: ({ permission, agent_message }) => permission === 'deny' && agent_message,
    context: ({ additional_context }) => additional_context,
    stop: ({ followup_message }) => followup_message,
    notice: ({ followup_message }) => followup_message,
  },
  copilot: {
    edit: (path) => ({
      sessionId: 's',
      timestamp: 1,
      cwd: root,
      toolArgs: JSON.stringify({ path }),
    }),
    refusal: (it) => it.permissionDecision === 'deny' && it.permissionDecisionReason,
    context: ({ additionalContext }) => additionalContext,
    stop: ({ decision, reason }) => decision === 'block' && reason,
    notice: ({ type, message }) => type === 'progress' && message,
  },
}

async function hook(agent, event, input) {
  const { text } = await loadCommand('guard').invoke({
    root,
    agent,
    event,
    payload: JSON.stringify(input),
  })
  return Object.assign({}, ...text.split('\n').flatMap((line) => (line ? JSON.parse(line) : [])))
}

for (const [name, agent] of Object.entries(AGENTS)) {
  t.test(`${name} is briefed, refused, told and sent back in its own format`, async (t) => {
    const path = `src/pay/${name}.js`
    const call = (event, file = path) => hook(name, event, agent.edit(file))
    t.teardown(() => project.write({ '.git/concorde/sessions': null }))
    t.match(agent.context(await call('start')), /req.pay.limit/)
    t.match(agent.refusal(await call('before-edit', 'src/shop/a.js')), /module.shop/)
    t.strictSame(
      await call('before-edit'),
      {},
      'it approves nothing, so the agent still asks the user',
    )
    project.write({ [path]: FORBIDDEN })
    t.match(agent.context(await call('after-edit')), /undeclared-import/)
    project.write({ 'src/shop/a.js': '' })
    const [afterShell, stop] = [await call('after-shell'), await call('stop')]
    t.match(agent.context(afterShell), /src\/shop\/a.js/)
    t.match(agent.notice(name === 'cursor' ? stop : afterShell), /wrote outside the focus/)
    t.match(agent.stop(stop), /undeclared-import/)
    t.equal(agent.stop(await call('stop')) || '', '')
  })
}

t.test('every path of a patch counts, and its hunks are applied to metadata', async (t) => {
  const refusalOf = async (...lines) => {
    const answer = await hook('codex', 'before-edit', snake({ command: patch(...lines) }))
    return answer.hookSpecificOutput?.permissionDecisionReason ?? ''
  }
  const own = '*** Update File: src/pay/pay.js'
  t.equal(await refusalOf(own, '*** Move to: src/pay/b.js', '*** Delete File: docs/guide.md'), '')
  t.match(await refusalOf(own, '*** Move to: src/shop/b.js'), /module.shop/)
  t.match(
    await refusalOf('*** Update File: src/shop/shop.js', '*** Move to: src/pay/b.js'),
    /module.shop/,
  )
  t.match(
    await refusalOf(
      own,
      '@@',
      '+a',
      '  *** Delete File: src/shop/shop.js\r',
      '*** Add File: src/ledger/a',
    ),
    /--add module.shop module.ledger/,
  )
  const impossible = `*** Add File: src/pay/${'a'.repeat(300)}`
  t.match(await refusalOf('*** Delete File: src/shop/shop.js', impossible), /module.shop/)
  t.match(await refusalOf('*** Delete File: specs/pay/module.md'), /is the entry of module.pay/)
  project.link('src/shop/link.js', '../pay/pay.js')
  t.match(await refusalOf('*** Delete File: src/shop/link.js'), /link.js belongs to module.shop/)

  const metadata = [`*** Update File: ${METADATA}`, '@@']
  t.equal(await refusalOf(...metadata, '-    "title": "Module pay",', '+    "title": "Pay",'), '')
  t.match(
    await refusalOf(...metadata, '       "trees": [', '+        "lib/",'),
    /would rebind lib\//,
  )
  t.match(await refusalOf(own, `*** Move to: ${METADATA}`), /not certain/)
})

t.test("Cursor and Copilot get one answer when they run Claude Code's hooks too", async (t) => {
  const input = AGENTS.cursor.edit('src/shop/a.js')
  t.equal((await hook('claude', 'before-edit', input)).permission, 'deny')
  const copilot = { ...snake({ path: 'src/shop/a.js' }), timestamp: '2026-01-01T00:00:00Z' }
  t.equal((await hook('claude', 'before-edit', copilot)).permissionDecision, 'deny')
  project.write({ '.cursor/hooks.json': '".concorde/bin/concorde guard --agent cursor"' })
  t.strictSame(await hook('claude', 'before-edit', input), {})
})
