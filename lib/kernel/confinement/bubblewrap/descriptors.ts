import { readdirSync } from 'node:fs'
import { readIfPresent } from '../../../base/files/files.ts'

const CLOSE_ON_EXEC = 0o2000000

/**
 * Extends a child's `stdio` so that it gets `replacement` in place of each descriptor that our own caller
 * left open. Node and bubblewrap both hand those on, and each is a way out of the sandbox.
 */
export function replaceInheritedDescriptors<Slot>(stdio: readonly Slot[], replacement: number) {
  const inherited = readdirSync('/proc/self/fdinfo').map(Number).filter(survivesExec)
  const length = Math.max(stdio.length, ...inherited.map((descriptor) => descriptor + 1))
  return Array.from(
    { length },
    (_, descriptor) =>
      stdio[descriptor] ?? (inherited.includes(descriptor) ? replacement : 'ignore'),
  )
}

function survivesExec(descriptor: number): boolean {
  const info = readIfPresent(`/proc/self/fdinfo/${descriptor}`)?.toString() ?? ''
  const flags = /^flags:\s*(\d+)/m.exec(info)?.[1]
  return flags !== undefined && (Number.parseInt(flags, 8) & CLOSE_ON_EXEC) === 0
}
