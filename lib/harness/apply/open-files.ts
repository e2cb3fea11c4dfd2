import { constants, lstatSync, readdirSync, readlinkSync } from 'node:fs'
import { unlessUnreadable } from '../../base/files/files.ts'

/** Those of `files` that a process has open for writing, as far as /proc shows it to this user. */
export function findOpenForWriting(files: Set<string>): Set<string> {
  const open = new Set<string>()
  if (files.size === 0) return open
  for (const pid of (unlessUnreadable(() => readdirSync('/proc')) ?? []).filter((name) =>
    /^\d+$/.test(name),
  )) {
    for (const descriptor of unlessUnreadable(() => readdirSync(`/proc/${pid}/fd`)) ?? []) {
      const link = `/proc/${pid}/fd/${descriptor}`
      unlessUnreadable(() => {
        const file = readlinkSync(link)
        // The link's own mode says how the file was opened.
        if (files.has(file) && lstatSync(link).mode & constants.S_IWUSR) open.add(file)
      })
    }
  }
  return open
}
