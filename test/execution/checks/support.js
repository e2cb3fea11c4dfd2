import { once } from 'node:events'
import { createServer } from 'node:http'
import { projectWith } from '../../support/project.js'

/** A project of one Module, `module.a`, that binds src/. */
export function smallProject(t, { files, ...rest } = {}) {
  return projectWith(t, {
    modules: { a: { binds: ['src/', '.gitignore'] } },
    files: { 'src/a.txt': 'a\n', ...files },
    ...rest,
  })
}

/** The checks file of `module.KEY`. Each check is a shell script, or fields with `sh` or `argv`. */
export function checksFile(checks, key = 'a') {
  const definitions = Object.entries(checks).map(([id, given]) => {
    const { sh, ...fields } = typeof given === 'string' ? { sh: given } : given
    return { id, argv: ['sh', '-ec', sh], timeout_seconds: 120, ...fields }
  })
  return { [`.concorde/checks/module.${key}.json`]: { checks: definitions } }
}

/** Runs `checks` as those of `module.a`. The result also has each one's status and log, by id. */
export function check(project, checks, options) {
  const result = project.write(checksFile(checks)).concorde(['check'], options)
  const byId = (read) =>
    Object.fromEntries((result.json.checks ?? []).map((each) => [each.check_id, read(each)]))
  return {
    ...result,
    statuses: byId(({ status }) => status),
    logs: byId(({ log }) => project.read(log)),
  }
}

/** Opens a task for `module.a`, and gives the project as seen from its worktree. */
export function openTask(project, name, ...flags) {
  const args = ['task', 'open', name, '--goal', 'Work', '--modules', 'module.a', ...flags]
  const { json, stderr } = project.concorde(args)
  if (!json.record) throw new Error(stderr)
  return project.at(json.record.worktree)
}

/**
 * A server on loopback at which programs wait for the test. `visit` is a shell command that ends when
 * it is answered, and `arrival(n)` gives the responses once n programs are waiting.
 */
export async function meetingPoint(t) {
  const waiting = []
  const server = createServer((_, response) => waiting.push(response))
  await once(server.listen(0, '127.0.0.1'), 'listening')
  t.teardown(() => server.close().closeAllConnections())
  const url = `http://127.0.0.1:${server.address().port}`
  return {
    visit: `node -e 'http.get("${url}", { agent: false }, (answer) => answer.resume())'`,
    async arrival(count = 1) {
      while (waiting.length < count) await once(server, 'request')
      return waiting.splice(0, count)
    },
  }
}
