import assert from 'node:assert/strict'
import { spawn, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { dirname, join } from 'node:path'
import { text } from 'node:stream/consumers'
import { fileURLToPath } from 'node:url'

export const CHECKOUT = fileURLToPath(new URL('../..', import.meta.url))
export const DISPATCHER = join(CHECKOUT, 'dist/bin/concorde.cjs')

/** A folder with other releases of git, bwrap or node, to test on those. */
const OTHER_TOOLS = process.env.CONCORDE_TEST_TOOLS
const FOLDERS = [OTHER_TOOLS, dirname(process.execPath), '/usr/bin', '/bin']
export const SYSTEM_PATH = [...new Set(FOLDERS.filter(Boolean))].join(':')

const readJson = (...path) => JSON.parse(readFileSync(join(CHECKOUT, ...path), 'utf8'))
const load = createRequire(import.meta.url)
const validators = new Map()

export const { commands: COMMANDS, version: VERSION } = readJson('dist/commands.json')

export const declarationOf = (name) => loadCommand(name).declaration

/** A built command, to run in the test's own process. */
export function loadCommand(name) {
  return load(DISPATCHER).loadCommand(name)
}

export function assertShape(schema, value) {
  if (!validators.has(schema)) validators.set(schema, loadValidator(schema))
  const validate = validators.get(schema)
  if (validate(value)) return
  const faults = validate.errors.map(({ instancePath, message }) => `${instancePath} ${message}`)
  assert.fail(`does not fit schemas/${schema}.json: ${faults.join(', ')}`)
}

/** The build has compiled each schema to an ES module. Node 20 cannot import one synchronously. */
function loadValidator(schema) {
  const source = readFileSync(join(CHECKOUT, `dist/schemas/${schema}.js`), 'utf8')
  const body = source.replace('export const', 'const').replace(/export default \w+;/, '')
  return new Function('require', `${body}; return validate`)(load)
}

/** `env -i` gives a program only `env`: tap adds its own loader to whatever a spawn is given. */
function cleared(argv, { env = {}, through = [] }) {
  const variables = Object.entries({ PATH: SYSTEM_PATH, ...env }).filter(
    ([, value]) => value !== undefined,
  )
  return ['-i', ...variables.map(([name, value]) => `${name}=${value}`), ...through, ...argv]
}

function outcome(status, stdout, stderr) {
  let json
  try {
    json = JSON.parse(stdout)
  } catch {}
  return { status, stdout, stderr, json }
}

/** Runs a program to its end. `through` is a command to run it under, such as `setpriv …`. */
export function run(argv, options = {}) {
  const { cwd, input = '' } = options
  const { status, stdout, stderr } = spawnSync('/usr/bin/env', cleared(argv, options), {
    cwd,
    input,
    encoding: 'utf8',
    maxBuffer: 1 << 28,
  })
  return outcome(status, stdout, stderr)
}

/** Starts a program, for a test that acts while it runs. Its stdin stays open. */
export function start(argv, options = {}) {
  const child = spawn('/usr/bin/env', cleared(argv, options), { cwd: options.cwd })
  const ended = Promise.all([once(child, 'exit'), text(child.stdout), text(child.stderr)])
  return {
    child,
    ended: ended.then(([[status], stdout, stderr]) => outcome(status, stdout, stderr)),
  }
}

/** Runs the built `concorde`. Whatever it prints is held to the schema that the command declares. */
export function concorde(args, options = {}) {
  const result = run([options.program ?? DISPATCHER, ...args], options)
  assert.doesNotMatch(result.stderr, /^\s+at .*\.cjs:\d+/m, 'a stack trace reached the user')
  assert.doesNotMatch(result.stdout, /"internal_error"/)
  if (result.json !== undefined && !args.some((word) => /^--(jq|format)/.test(word))) {
    assertDeclaredShape(args, result.json)
  }
  return result
}

export function assertDeclaredShape(args, json) {
  const names = [args.slice(0, 2).join(' '), args[0]]
  const entry = names.map((typed) => COMMANDS.find(({ name }) => name === typed)).find(Boolean)
  if (Object.keys(json ?? {}).join() === 'error') return assertShape('refusal', json)
  // What follows "--" is another program, and the output is that program's.
  if (!entry || (entry.name === 'sandbox' && !args.includes('--dry-run'))) return
  // It answers each agent in that agent's own format.
  if (entry.name === 'guard') return
  const { result } = declarationOf(entry.name)
  if (entry.part !== 'spec') return assertShape(result, json)
  assertShape('envelope', json)
  if (json.result !== null) assertShape(result, json.result)
}

/** The codes of an error and all its causes, from the top down. */
export function codesOf(error) {
  return error ? [error.code, ...error.causes.flatMap(codesOf)] : []
}
