/** Shared by the tests of `concorde doctor`. */
import { chmodSync } from 'node:fs'
import { run } from '../support/concorde.js'
import { projectWith } from '../support/project.js'

export const MAP = '../home/.config/concorde/models.json'
export const WORKERS = '.concorde/workers.json'

/** The test itself needs `setpriv`, to run the doctor as an ordinary user. */
const REAL = ['node', 'git', 'bwrap', 'flock', 'socat', 'readlink', 'true', 'setpriv']

export const pathOf = (name) => run(['which', name]).stdout.trim()
export const printing = (words) => `echo '${words}'`

/** A project in which the doctor finds nothing. Its workers are set to Claude Code. */
export function healthyProject(t, options) {
  return projectWith(t, {
    modules: { a: { binds: ['src/'] } },
    files: {
      'src/a.txt': '',
      [WORKERS]: workersOn('claude'),
      [MAP]: { schema_version: 1, models: { big: { claude: 'opus', pi: 'anthropic/opus' } } },
    },
    ...options,
  })
}

export function workersOn(backend, model = 'big') {
  return { schema_version: 2, enabled_models: { [model]: {} }, default: { backend, model } }
}

/**
 * Runs the doctor with a PATH of its own, so that it meets no agent of this machine. Each of
 * `programs` is a shell script that stands for that program, or null for one that is missing.
 */
export function doctor(project, { programs = {}, args = [], env, ...options } = {}) {
  const beside = project.at(project.folder)
  if (beside.has('path')) beside.write({ path: null })
  for (const name of REAL) if (!(name in programs)) beside.link(`path/${name}`, pathOf(name))
  const scripts = { claude: printing('2.1.358 (Claude Code)'), ...programs }
  for (const [name, script] of Object.entries(scripts)) {
    if (script === null) continue
    chmodSync(
      beside.write({ [`path/${name}`]: `#!/bin/sh\n${script}\n` }).path(`path/${name}`),
      0o755,
    )
  }
  const result = project.concorde(['doctor', ...args], {
    env: { PATH: beside.path('path'), ...env },
    ...options,
  })
  const checks = result.json?.checks ?? []
  const findings = checks.flatMap(({ id, findings }) => findings.map((each) => ({ id, ...each })))
  return {
    ...result,
    findings,
    /** Such as `git program_missing`. */
    found: findings.map(({ id, code }) => `${id} ${code}`),
    checks: Object.fromEntries(checks.map((check) => [check.id, check])),
  }
}
