import { readFileSync, readlinkSync } from 'node:fs'
import { isWithin } from '../files/paths.ts'
import { listIfReadable } from '../files/walk.ts'

/** The other processes whose working folder is in `folder`, as `NAME (pid N)`. It needs Linux's /proc. */
export function listProcessesIn(folder: string): string[] {
  const pids = (listIfReadable('/proc') ?? []).map(({ name }) => Number(name))
  return pids
    .filter((pid) => pid > 0 && pid !== process.pid)
    .flatMap((pid) => {
      try {
        if (!isWithin(readlinkSync(`/proc/${pid}/cwd`), folder)) return []
        return `${readFileSync(`/proc/${pid}/comm`, 'utf8').trim()} (pid ${pid})`
      } catch {
        // It has ended, or is another user's.
        return []
      }
    })
}
