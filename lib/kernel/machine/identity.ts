import { existsSync } from 'node:fs'
import { hostname } from 'node:os'
import type { Scratch } from '../../base/files/scratch.ts'
import { type Mount, readOnly } from '../sandbox/mounts.ts'

export interface Identity {
  user: number
  group: number
  home: string
  /** Whether the sandbox shares the machine's network, and so has its /etc/hosts. */
  sharesNetwork: boolean
}

/** The files in /etc that tell a program who and where it is. The real ones name other people and hosts. */
export function identityMounts(scratch: Scratch, { user, group, home, sharesNetwork }: Identity) {
  const file = (name: string, ...lines: string[]): Mount =>
    readOnly(scratch.file(name, `${lines.join('\n')}\n`), `/etc/${name}`)
  const name = user === 0 ? 'root' : 'concorde'
  // Codex runs its commands in the user's shell, and models write them for bash.
  const shell = existsSync('/bin/bash') ? '/bin/bash' : '/bin/sh'
  return [
    file(
      'passwd',
      `${name}:x:${user}:${group}::${home}:${shell}`,
      'nobody:x:65534:65534::/:/bin/false',
    ),
    file('group', `${name}:x:${group}:`, 'nogroup:x:65534:'),
    // Java, for one, looks up the machine's own name.
    ...(sharesNetwork ? [] : [file('hosts', `127.0.0.1 localhost ${hostname()}`, '::1 localhost')]),
  ]
}
