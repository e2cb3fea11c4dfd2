/** What both MCP servers share: the answers to wrong requests, and paging. */
import { spawn } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { createInterface } from 'node:readline'
import { DISPATCHER, SYSTEM_PATH } from '../support/concorde.js'
import { issueReport } from '../support/issues.js'
import { Project, projectWith, smallProject } from '../support/project.js'
import t from '../support/tap.js'
import { completing, openTask } from '../support/tasks.js'

const MIB = 1024 * 1024
const project = smallProject(t)

/** A server that is sent raw bytes. `next` gives its next message. */
function startServer(t, command, where = project) {
  const variables = [`PATH=${SYSTEM_PATH}`, `HOME=${where.home}`]
  const child = spawn('/usr/bin/env', ['-i', ...variables, DISPATCHER, command], {
    cwd: where.root,
  })
  t.teardown(() => child.stdin.end())
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]()
  const next = async () => JSON.parse((await lines.next()).value)
  const write = (bytes) => new Promise((resolve) => child.stdin.write(bytes, resolve))
  const send = async (line) => {
    await write(Buffer.concat([Buffer.from(line), Buffer.from('\n')]))
    return next()
  }
  const call = async (name, given) => {
    const { content, isError } = (await send(toolCall(name, given))).result
    const [answer, more] = content.map(({ text }) => JSON.parse(text))
    return { answer, more, isError, length: content[0].text.length }
  }
  return { pid: child.pid, next, write, send, call }
}

const request = (method, params) => JSON.stringify({ jsonrpc: '2.0', id: 7, method, params })
const toolCall = (name, given) => request('tools/call', { name, arguments: given })

async function readAllPages({ call }, name, given = {}) {
  const pages = [await call(name, given)]
  while (pages.at(-1).more) {
    pages.push(await call(name, { ...given, cursor: pages.at(-1).more.next_cursor }))
  }
  return pages
}

for (const [command, tool, argument, wrongInput] of [
  ['spec-mcp', 'context', 'id', 'invalid_command'],
  ['project-mcp', 'task_show', 'task', 'invalid_input'],
]) {
  t.test(`${command} answers each malformed request with an error, and goes on`, async (t) => {
    const { send, write, call } = startServer(t, command)
    for (const [line, id, code, message] of [
      ['not JSON', null, -32700, /not valid JSON/],
      [request('ping').slice(0, -1), 7, -32700, /not valid JSON/],
      [Buffer.from(toolCall(tool, { [argument]: 'café' }), 'latin1'), 7, -32700, /UTF-8/],
      ['null', null, -32600, /not JSON-RPC/],
      [`[${request('ping')}]`, null, -32600, /not JSON-RPC/],
      ['{"id": "a", "method": "ping"}', 'a', -32600, /not JSON-RPC/],
      ['{"jsonrpc": "2.0", "id": 7}', 7, -32600, /not JSON-RPC/],
      [request('ping', 5), 7, -32600, /not JSON-RPC/],
      [request('nope'), 7, -32601, /not found/],
      [request('initialize', {}), 7, -32602, /params\.protocolVersion/],
      [toolCall(5), 7, -32602, /params\.name/],
      [toolCall(tool, []), 7, -32602, /params\.arguments/],
      [toolCall('x'.repeat(MIB)), 7, -32602, /^.{0,200} is unknown/],
    ]) {
      const answer = await send(line)
      const title = String(line).slice(0, 100)
      t.strictSame([answer.id, answer.error?.code], [id, code], title)
      t.match(answer.error?.message, message, title)
    }
    for (const given of [
      { [argument]: { nested: true } },
      { [argument]: [{ long: 'x'.repeat(MIB) }] },
      { [argument]: 'a', limit: 0 },
      { [argument]: 'a', limit: 'many' },
      { [argument]: 'a', cursor: {} },
    ]) {
      const { isError, answer, length } = await call(tool, given)
      t.strictSame([isError, answer.error.code, length < 30_000], [true, wrongInput, true])
    }
    await write('\r\n{"jsonrpc": "2.0", "id": null, "error": {}}\n')
    t.strictSame(await send(request('ping')), { jsonrpc: '2.0', id: 7, result: {} })
  })

  t.test(`${command} refuses a request of over 10 MiB without holding it`, async (t) => {
    const { pid, send, write, next } = startServer(t, command)
    const summarize = ({ id, error }) => [id, error?.code, /10 MiB/.test(error?.message)]
    const ofLength = (length) => request('ping').padEnd(length)
    t.strictSame((await send(ofLength(10 * MIB))).result, {})
    t.strictSame(summarize(await send(ofLength(10 * MIB + 1))), [7, -32600, true])

    // The SDK's client writes the id last.
    const params = { id: 1, text: 'x'.repeat(11 * MIB), last: { a: 1, id: 2 } }
    const idLast = JSON.stringify({ method: 'ping', params, jsonrpc: '2.0', id: 'z' })
    t.strictSame(summarize(await send(idLast)), ['z', -32600, true])
    t.strictSame(summarize(await send(JSON.stringify({ params }))), [null, -32600, true])

    await write(ofLength(11 * MIB))
    t.strictSame(summarize(await next()), [7, -32600, true], 'before the line has ended')
    const block = Buffer.alloc(10 * MIB, 'x')
    for (let blocks = 0; blocks < 40; blocks++) await write(block)
    t.strictSame((await send(`\n${request('ping')}`)).result, {})
    const peakKib = Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1])
    t.ok(peakKib < 350 * 1024, `400 MiB were sent, and it used ${peakKib} KiB`)
  })
}

t.test('a long list comes in pages that together are the whole', async (t) => {
  // Each scenario without a test is one finding.
  const scenario = (_, n) => `## scenario.a.s${n} — Case ${n}\n\n- WHEN it runs\n- THEN it ends\n`
  const promises = ['# Promises\n', ...Array.from({ length: 400 }, scenario)].join('\n')
  const where = projectWith(t, {
    parts: ['spec'],
    modules: { a: { binds: ['src/', '.gitignore'], documents: { promises } } },
    files: { 'src/a.txt': '' },
  })
  const server = startServer(t, 'spec-mcp', where)
  const whole = where.concorde(['spec-validation']).json
  const pages = await readAllPages(server, 'validate')
  t.ok(pages.length > 1 && pages.every(({ length }) => length <= 30_000))
  t.strictSame(
    pages.flatMap(({ answer }) => answer.findings),
    whole.findings,
  )
  t.strictSame({ ...pages.at(-1).answer, findings: whole.findings }, whole)
  t.equal(pages[0].more.remaining, 400 - pages[0].answer.findings.length)
  t.strictSame((await server.call('validate', { limit: 1000 })).answer, whole)
  t.match((await server.call('validate', { cursor: 'two' })).answer.error.message, '"cursor"')

  const paths = ['src/a.txt', 'stray.txt']
  const impact = await readAllPages(server, 'impact', { paths, limit: 2 })
  t.strictSame(
    impact.map(({ answer }) => [answer.modules, answer.paths.map(({ path }) => path)]),
    [
      [['module.a'], ['src/a.txt']],
      [[], ['stray.txt']],
    ],
  )
})

t.test('a page starts at the right task after an earlier one has gone', async (t) => {
  for (const name of ['one', 'two', 'three']) openTask(project, name)
  const server = startServer(t, 'project-mcp')
  const locks = await readAllPages(server, 'locks', { limit: 2 })
  t.strictSame(
    locks.map(({ answer }) => answer.workspaces),
    [{ one: null, three: null }, { two: null }],
  )
  const query = { state: ['open'], limit: 1 }
  const first = await server.call('task_list', query)
  project.concorde(completing('one'))
  const second = await server.call('task_list', { ...query, cursor: first.more.next_cursor })
  t.strictSame(
    [...first.answer, ...second.answer].map(({ id }) => id),
    ['one', 'two'],
  )
  t.equal(second.more.remaining, 1)
})

t.test('the project server serves Issues where there are no tasks', async (t) => {
  const where = new Project(t).install('--parts', 'issues').commit()
  t.equal(where.readJson('.mcp.json').mcpServers.concorde.args.at(-1), 'project-mcp')
  const input = [
    request('tools/list'),
    toolCall('issue_report', { report: { ...issueReport('one'), evidence: [] } }),
  ].join('\n')
  const { stdout } = where.run([where.launcher, 'project-mcp'], { input })
  const [listed, reported] = stdout.trimEnd().split('\n').map(JSON.parse)
  t.strictSame(
    listed.result.tools.map(({ name }) => name).filter((name) => !name.startsWith('issue_')),
    ['trace_show', 'run_result'],
  )
  t.match(reported.result.content[0].text, /"issue_id"/)
  where.commit().concorde(['uninstall'])
  t.notOk(where.has('.mcp.json'))
})
