import { readdirSync, readFileSync } from 'node:fs'

/** Whether a process has ended. One that waits to be reaped has. */
export function hasEnded(project, pid) {
  const wait = `while grep -qs '^State:.[^Z]' /proc/${pid}/status; do sleep 0.05; done`
  return project.run(['timeout', '20', 'sh', '-c', wait]).status === 0
}

/** The ids of the machine's processes whose command line holds `mark`. */
export function processesWith(mark) {
  const commandLine = (pid) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, 'utf8')
    } catch {
      return ''
    }
  }
  return readdirSync('/proc').filter((pid) => /^\d+$/.test(pid) && commandLine(pid).includes(mark))
}
