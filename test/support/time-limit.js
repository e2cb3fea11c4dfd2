/** A time limit that runs out at a chosen step, however long a busy machine takes to get there. */

/** Seconds that no test reaches, and that Concorde uses for nothing else. */
export const TIME_LIMIT = 777

/** The environment in which a limit of TIME_LIMIT runs out as soon as the program `argv` runs. */
export function expiringAt(project, argv) {
  const preload = `
    const { readdirSync, readFileSync } = require('node:fs')
    function isProgram(pid) {
      try {
        return readFileSync('/proc/' + pid + '/cmdline', 'utf8') === ${JSON.stringify(`${argv.join('\0')}\0`)}
      } catch {}
    }
    const realTimeout = setTimeout
    globalThis.setTimeout = (expire, delay, ...args) => {
      if (delay !== ${TIME_LIMIT * 1000}) return realTimeout(expire, delay, ...args)
      const polling = setInterval(() => {
        if (!readdirSync('/proc').some(isProgram)) return
        clearInterval(polling)
        expire(...args)
      }, 100)
      return polling
    }`
  project.write({ '../expiring.cjs': preload })
  return { NODE_OPTIONS: `--require ${project.path('../expiring.cjs')}` }
}
