/** Seatbelt cannot run here. These test its profile as text, and that a bad `sandbox-exec` is refused. */
import { chmodSync } from 'node:fs'
import { check } from '../support/checks.js'
import { SYSTEM_PATH } from '../support/concorde.js'
import { smallProject } from '../support/project.js'
import { importTypeScript } from '../support/source.js'
import t from '../support/tap.js'

const { profileArguments } = await importTypeScript('lib/kernel/confinement/seatbelt/profile.ts')

t.test('the profile takes paths as parameters, and a deeper rule comes later', async (t) => {
  const odd = '/private/tmp/a") (allow default) ("'
  const reach = {
    writable: [odd],
    shown: ['/usr/src/shop/.git/objects'],
    hidden: ['/usr/src/shop'],
  }
  const [flag, profile, ...parameters] = profileArguments({ ...reach, ports: [5432] })
  t.strictSame([flag, parameters.pop()], ['-p', '--'])
  t.notMatch(profile, /allow default|shop/)
  t.match(profile, /^\(version 1\)\n\(deny default\)\n/)
  for (const line of profile.split('\n')) t.equal(line.split('(').length, line.split(')').length)

  const lineOf = (path) => {
    const [, name] = /^-D(\w+)=/.exec(parameters.find((word) => word.endsWith(`=${path}`)))
    return profile.split('\n').findIndex((line) => line.includes(`(param "${name}")`))
  }
  const lines = ['/usr', ...reach.hidden, ...reach.shown, odd].map(lineOf)
  t.strictSame(
    lines,
    lines.toSorted((left, right) => left - right),
  )
  t.has(
    lines.map((index) => profile.split('\n')[index]),
    [/^\(allow file-read/, /^\(deny file-read-data/, /^\(allow file-read/, /file-write\*/],
  )
  t.equal(profile.match(/file-write\*/g).length, 1)
  t.strictSame(profile.match(/\(remote ip[^)]*\)/g), ['(remote ip "localhost:5432")'])
  t.match(profileArguments({ ...reach, ports: true })[1], '(remote ip)')
})

const STAND_INS = {
  'confines nothing': [
    'while [ "$1" != -- ]; do shift; done; shift; exec "$@"',
    'probe: a forbidden read succeeded; a forbidden write succeeded; a forbidden connection succeeded$',
  ],
  'runs nothing': [
    'echo bad profile >&2',
    'probe: an allowed read failed; an allowed write failed; an allowed connection failed; it printed: bad profile$',
  ],
}

const project = smallProject(t)
for (const [title, [script, complaint]] of Object.entries(STAND_INS)) {
  // verifies: scenario.kernel.seatbelt-probe
  t.test(`a sandbox-exec that ${title} is refused`, async (t) => {
    project.write({ '../bin/sandbox-exec': `#!/bin/sh\n${script}\n` })
    chmodSync(project.path('../bin/sandbox-exec'), 0o755)
    const env = {
      CONCORDE_CONFINEMENT: 'seatbelt',
      PATH: `${project.path('../bin')}:${SYSTEM_PATH}`,
    }
    const { json } = check(project, { one: `touch ${project.home}/ran` }, { env })
    t.has(json.error, { code: 'check_sandbox_unavailable', detail: new RegExp(complaint) })
    t.strictSame(json.checks, undefined)
  })
}
