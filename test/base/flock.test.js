import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import { syncBuiltinESMExports } from 'node:module'
import os from 'node:os'
import { join } from 'node:path'
import { CHECKOUT, run } from '../support/concorde.js'
import { importTypeScript } from '../support/source.js'
import t from '../support/tap.js'
import { IS_THOROUGH } from '../support/users.js'

const folder = fs.mkdtempSync(join(os.tmpdir(), 'ct-'))
t.teardown(() => fs.rmSync(folder, { recursive: true }))
const file = join(folder, 'a.lock')
fs.writeFileSync(file, '')
const { O_RDONLY } = fs.constants

const { tryOpenLocked } = await importTypeScript('lib/base/locks/flock.ts')
const isFreeForProgram = (path, mode) => run(['flock', mode, '-n', path, 'true']).status === 0

function assertLocks(t, tryLock) {
  for (const path of [file, folder]) {
    const alone = tryLock(path, O_RDONLY)
    t.same([tryLock(path, O_RDONLY), tryLock(path, O_RDONLY, true)], [undefined, undefined])
    t.notOk(isFreeForProgram(path, '-s'), 'the flock program sees it, as release 0.1.0 does')
    fs.closeSync(alone)
    const shared = [tryLock(path, O_RDONLY, true), tryLock(path, O_RDONLY, true)]
    t.equal(tryLock(path, O_RDONLY), undefined)
    t.ok(isFreeForProgram(path, '-s'))
    for (const descriptor of shared) fs.closeSync(descriptor)
    t.ok(isFreeForProgram(path, '-x'))
  }
}

t.test('on Linux a lock starts no program', async (t) => {
  const { PATH } = process.env
  process.env.PATH = folder
  t.teardown(() => Object.assign(process.env, { PATH }))
  assertLocks(t, tryOpenLocked)
})

t.test('a processor without an addon gets the same lock from the flock program', async (t) => {
  t.intercept(process, 'arch', { value: 's390x' })
  // Another entry point, for a copy of the module that has loaded no addon yet.
  const { openLocked } = await importTypeScript('lib/base/locks/open-locked.ts')
  const held = await openLocked(file, O_RDONLY, { waitSeconds: 0 })
  t.equal(tryOpenLocked(file, O_RDONLY, true), undefined)
  t.equal(await openLocked(file, O_RDONLY, { waitSeconds: 0.05 }), undefined)
  const waiting = openLocked(file, O_RDONLY, {})
  fs.closeSync(held)
  fs.closeSync(await waiting)
})

t.test("with an open(2) that follows macOS's manual, it is the same lock", async (t) => {
  const [O_SHLOCK, O_EXLOCK] = [0x10, 0x20]
  const { openSync } = fs
  const { type } = os
  t.teardown(() => {
    Object.assign(fs, { openSync })
    Object.assign(os, { type })
    syncBuiltinESMExports()
  })
  os.type = () => 'Darwin'
  fs.openSync = (path, flags, mode) => {
    const descriptor = openSync(path, flags, mode)
    if (!(flags & (O_SHLOCK | O_EXLOCK))) return descriptor
    t.ok((flags & fs.constants.O_NONBLOCK) > 0, 'or else it would block')
    try {
      const stdio = ['ignore', 'ignore', 'ignore', descriptor]
      execFileSync('flock', [flags & O_SHLOCK ? '-s' : '-x', '-n', '3'], { stdio })
      return descriptor
    } catch {
      fs.closeSync(descriptor)
      throw Object.assign(new Error('EAGAIN'), { code: 'EAGAIN' })
    }
  }
  syncBuiltinESMExports()
  assertLocks(t, tryOpenLocked)
})

const COMPILERS = ['x86_64', 'aarch64'].map((name) => `${name}-linux-gnu-gcc`)
const isDebian12 = (name) => /Debian 12\.2\./.test(run([name, '--version']).stdout)

if (IS_THOROUGH)
  t.test(
    'the addons and the reapers are what their sources compile to',
    { skip: !COMPILERS.every(isDebian12) && "needs Debian 12's gcc and gcc-aarch64-linux-gnu" },
    async (t) => {
      for (const [source, ending] of [
        ['share/flock', '.node'],
        ['share/reaper', ''],
      ]) {
        t.equal(run([join(CHECKOUT, source, 'build'), folder]).status, 0)
        for (const name of [`x64${ending}`, `arm64${ending}`]) {
          const [built, committed] = [folder, join(CHECKOUT, source)].map((place) =>
            fs.readFileSync(join(place, name)),
          )
          t.ok(built.equals(committed), name)
        }
      }
    },
  )
