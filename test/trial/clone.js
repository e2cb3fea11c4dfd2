import { spawnSync } from 'node:child_process'
import * as fs from 'node:fs'
import { tmpdir } from 'node:os'
import { join, resolve } from 'node:path'

const GIT_SETTINGS = '[user]\nname = Trial\nemail = trial@example.invalid\n[safe]\ndirectory = *\n'

/** A throwaway clone of someone's repository, with a home of its own. */
export class Clone {
  constructor(repository, program) {
    this.home = fs.mkdtempSync(join(tmpdir(), 'concorde-trial-'))
    this.root = join(this.home, 'project')
    this.program = program
    this.env = { PATH: process.env.PATH, HOME: this.home }
    fs.writeFileSync(join(this.home, '.gitconfig'), GIT_SETTINGS)
    const isLocal = fs.existsSync(repository)
    // A remote repository may need the user's own Git settings and login.
    const source = isLocal ? ['--shared', resolve(repository)] : ['--', repository]
    const cloning = ['git', 'clone', '--quiet', '--no-checkout', ...source, this.root]
    succeeded(this.run(cloning, { cwd: this.home, env: isLocal ? this.env : process.env }))
  }

  run([program, ...args], { cwd = this.root, env = this.env, input } = {}) {
    const options = { cwd, env, input, encoding: 'utf8', maxBuffer: 2 ** 30 }
    const { status, stdout, stderr } = spawnSync(program, args, options)
    return { ok: status === 0, stdout, stderr, command: [program, ...args].join(' ') }
  }

  git(...args) {
    return succeeded(this.run(['git', ...args])).stdout.trimEnd()
  }

  commit(subject) {
    this.git('add', '--all')
    this.git('commit', '--quiet', '--allow-empty', '--message', subject)
  }

  concorde(args, options) {
    const result = this.run([this.program, ...args], options)
    return { ...result, json: /^\{/.test(result.stdout) ? JSON.parse(result.stdout) : {} }
  }

  remove() {
    fs.rmSync(this.home, { recursive: true, force: true })
  }
}

export function succeeded(result) {
  if (result.ok) return result
  throw new Error(`${result.command} failed: ${result.stderr}`)
}
