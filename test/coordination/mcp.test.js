import { Client } from '@modelcontextprotocol/sdk/client/index.js'
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js'
import { runClaude } from '../support/agents.js'
import { SYSTEM_PATH } from '../support/concorde.js'
import { withoutSandbox } from '../support/git-hook.js'
import { issueReport } from '../support/issues.js'
import { meetingPoint } from '../support/meeting-point.js'
import { smallProject } from '../support/project.js'
import t from '../support/tap.js'
import { checking, deliveredTask, openTask, stateOf } from '../support/tasks.js'

const project = smallProject(t)

async function connect(t, where, env = {}, through = []) {
  const client = new Client({ name: 'test', version: '1' })
  const events = []
  let arrived = () => {}
  client.fallbackNotificationHandler = async (event) => arrived(events.push(event))
  const variables = { PATH: SYSTEM_PATH, ...where.env, CLAUDE_PROJECT_DIR: where.root, ...env }
  const args = [
    '-i',
    ...Object.entries(variables).map((pair) => pair.join('=')),
    ...(through.length > 0 ? through : [where.launcher, 'project-mcp']),
  ]
  await client.connect(new StdioClientTransport({ command: '/usr/bin/env', args, cwd: where.home }))
  t.teardown(() => client.close())
  return {
    client,
    async call(name, given = {}) {
      const { content, isError = false } = await client.callTool({ name, arguments: given })
      const value = JSON.parse(content[0].text)
      t.equal(isError, Object.keys(value).join() === 'error', `${name}: isError goes with {error}`)
      return value
    },
    async nextEvent() {
      if (events.length === 0)
        await new Promise((resolve) => {
          arrived = resolve
        })
      return events.shift()
    },
  }
}

t.test('the tools are the commands, under the names that a model is given', async (t) => {
  const { call } = await connect(t, project)
  const task = 'talk'
  const { record } = await call('task_open', { task, goal: '-x\n"y"', modules: ['module.a'] })
  t.same(await call('task_list', { state: ['open'] }), [record])
  const account = { code: 'stuck', detail: 'x', reason: 'decision', explanation: 'y' }
  t.has(await call('task_escalate', { task, ...account, options: ['a, b'] }), {
    escalated: { options: ['a, b'] },
  })
  await call('task_report', { task, text: 'Help.', escalations: [1] })
  t.has(await call('task_answer', { task, reports: [1], text: 'Here.' }), {
    answered: [{ number: 1 }],
  })
  t.same(await call('task_show', { task }), project.concorde(['task', 'show', task]).json)
  t.same(await call('task_show', { task: 'tlak' }), project.concorde(['task', 'show', 'tlak']).json)

  const { receipt } = await call('issue_report', { report: issueReport('inline') })
  const issue = receipt.issue_id
  t.same((await call('task_resolve', { task, issues: [issue] })).resolves, [issue])
  t.has(await call('issue_close', { issue, reason: 'resolved', note: 'x', evidence: ['y'] }), {
    status: 'closed',
  })
  t.has(await call('issue_list', { status: 'closed' }), { issues: [{ id: issue }] })
  t.has(await call('task_close', { task, outcome: 'failed', reason: 'x', no_error: true }), {
    record: { state: 'failed' },
  })
  t.has(await call('trace_show', { node: task, depth: 0 }), { status: 'failed' })

  for (const [name, given, code] of [
    ['task_show', { tsak: task }, 'invalid_input'],
    ['task_list', { state: ['done'] }, 'invalid_input'],
    ['task_close', { task, outcome: 'merged' }, 'invalid_input'],
    ['issue_report', { file: '-' }, 'unreadable_file'],
    ['run_result', { run: 'r-1' }, 'unknown_run'],
    ['workflow_report', {}, 'unbound_worktree'],
    ['workflow_report', { folder: '/etc' }, 'invalid_input'],
  ]) {
    t.has(await call(name, given), { error: { code } })
  }
})

t.test(
  "in a task's worktree it steps a workflow, and keeps to what may be done there",
  async (t) => {
    const { call } = await connect(t, openTask(project, 'inside'))
    const request = { workflow: 'w', mode: 'no-ask', key: 'one', argv: ['task-validation'] }
    const { run_id, status } = await call('workflow_step', { request })
    t.has(await call('run_result', { run: run_id }), { running: false, result: { status } })
    t.has(await call('workflow_report'), { error: { code: 'no_report' } })
    project.concorde(['workflow', 'report', '--root', '.claude/worktrees/inside'])
    t.has(await call('workflow_report'), { number: 1, report: { steps: [{ run_id }] } })
    t.has(await call('task_merge', { task: 'inside' }), { error: { code: 'not_primary' } })

    openTask(project, 'beside')
    t.notOk('error' in (await call('task_log', { task: 'inside', text: 'Mine' })))
    const escalation = { code: 'x', detail: 'x', reason: 'decision', explanation: 'x' }
    for (const [name, given] of Object.entries({
      task_publish: { task: 'inside' },
      task_sync: {},
      task_log: { task: 'beside', text: 'x' },
      task_report: { task: 'beside', text: 'x' },
      task_resolve: { task: 'beside', issues: ['x'] },
      task_escalate: { task: 'beside', ...escalation },
      issue_close: { issue: 'x' },
      issue_reopen: { issue: 'x' },
    })) {
      t.has(await call(name, given), { error: { code: 'outside_task' } }, name)
    }
  },
)

t.test('a merge gets the locks, the server waits for none, and the channel wakes', async (t) => {
  const { visit, arrival } = await meetingPoint(t)
  const { call, client, nextEvent } = await connect(t, project, {
    CONCORDE_CHANNEL: '1',
    CLAUDE_CODE_SESSION_ID: 'main',
  })
  t.has(client.getServerCapabilities().experimental, { 'claude/channel': {} })
  t.has(await call('task_merge', { task: 'inside' }), { error: { code: 'not_merged' } })
  withoutSandbox(project)
  deliveredTask(project, 'slow')
  const { started, locks, wake } = await call('task_merge', {
    task: 'slow',
    checks: [checking(visit)[1]],
  })
  t.same([locks.length, wake], [3, { channel: true }])
  const busy = await call('task_open', { task: 'other', goal: 'x', modules: ['module.a'] })
  t.match(busy.error, {
    code: 'merge_busy',
    detail: /concorde task merge \(pid \d+, since \S+, task slow, session main\).*waited 0 s/,
  })
  const [check] = await arrival()
  t.has(await call('locks'), {
    merge: { pid: started.pid, session: 'main' },
    workspaces: { inside: null },
  })
  t.has(await call('register_wait', { task: 'slow', until: ['failed'] }), { registered: true })
  t.has(await call('register_wait', { lock: 'merge' }), { registered: true })

  check.end()
  const events = [await nextEvent(), await nextEvent(), await nextEvent()]
  t.same(events.map(({ params }) => params.meta.event).sort(), [
    'merge_ended',
    'wait_done',
    'wait_failed',
  ])
  t.same(new Set(events.map(({ method }) => method)), new Set(['notifications/claude/channel']))
  t.equal(project.readJson(started.output).record.state, 'closed')
  t.has(await call('register_wait', { task: 'slow', until: ['closed'] }), {
    registered: false,
    already: { state: 'closed' },
  })
})

t.test(
  'without a channel it gives the command to wait with, and a merge outlives it',
  async (t) => {
    const { visit, arrival } = await meetingPoint(t)
    const { call, client } = await connect(t, project)
    const { command } = await call('register_wait', {
      task: 'inside',
      until: ['delivered', 'closed'],
    })
    t.equal(command, 'concorde task wait inside --until delivered,closed')
    deliveredTask(project, 'alone')
    const { wake } = await call('task_merge', { task: 'alone', checks: [checking(visit)[1]] })
    const waiting = project.start(wake.command.split(' ').slice(1))
    await client.close()
    ;(await arrival())[0].end()
    t.has((await waiting.ended).json, { attempt: { status: 'ok' } })
    t.equal(stateOf(project, 'alone'), 'closed')
  },
)

t.test("the channel is found on the client's command line", async (t) => {
  for (const [server, registered] of [
    ['server:concorde', true],
    ['server:other', false],
  ]) {
    const client = [
      'sh',
      '-c',
      `${project.launcher} project-mcp; :`,
      'claude',
      '--dangerously-load-development-channels',
      server,
    ]
    const { call } = await connect(t, project, {}, client)
    t.has(await call('register_wait', { task: 'inside', until: ['closed'] }), { registered })
  }
})

t.test('only the installed parts have tools, and only a project has answers', async (t) => {
  const { client, call } = await connect(t, smallProject(t, { parts: ['spec', 'coordination'] }))
  const names = (await client.listTools()).tools.map(({ name }) => name)
  t.same(
    [names.includes('task_merge'), names.filter((name) => /^(issue|workflow)/.test(name))],
    [true, []],
  )
  t.has(await call('issue_list'), { error: { code: 'part_missing' } })
  const lost = await connect(t, project, { CLAUDE_PROJECT_DIR: project.home })
  t.has(await lost.call('locks'), { error: { code: 'no_project' } })
})

t.test('the real Claude Code finds the installed server, guidance and skill', async (t) => {
  const script = [
    { tool: 'mcp__concorde__task_show', input: { task: 'inside' } },
    { tool: 'Skill', input: { skill: 'concorde' } },
    { text: 'Done.' },
  ]
  const { requests, received, answerTo, stderr } = runClaude(project, script, [
    '--allowedTools',
    'mcp__concorde,Skill',
    '--print',
    'Look.',
  ])
  t.match(answerTo(0), '"branch":"concorde/inside"', stderr)
  t.match(JSON.stringify(requests[0].body), /mcp__concorde__register_wait/)
  t.match(received, 'In the primary checkout you are the main agent')
  t.match(received, 'Merge delivered work without asking')
})
