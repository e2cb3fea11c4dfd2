import { execFileSync } from 'node:child_process'
import { statfsSync } from 'node:fs'

export const KIB = 2 ** 10
export const MIB = 2 ** 20

/** A tmpfs over `folder`, which keeps what it held. Only for a file that imports isolated.js. */
export class Disk {
  constructor(t, folder, capacity) {
    this.folder = folder
    this.capacity = capacity
    // The shell's current folder stays the one that the mount covers.
    const script = 'cd "$1"; mount -t tmpfs -o "$2" tmpfs "$1"; cp -a . "$1"'
    execFileSync('sh', ['-ec', script, 'sh', folder, optionsOf(capacity)])
    t.teardown(() => execFileSync('umount', ['--lazy', folder]))
  }

  /** Shrinks the disk until only so many more bytes, or files, fit. */
  leave({ bytes, files }) {
    const now = statfsSync(this.folder)
    this.#resize({
      ...(bytes !== undefined && { bytes: (now.blocks - now.bfree) * now.bsize + bytes }),
      ...(files !== undefined && { files: now.files - now.ffree + files }),
    })
  }

  makeRoom() {
    this.#resize({})
  }

  /** A line of shell that leaves only so many KiB. */
  filling(kibibytes) {
    const used = `$(df --output=used -k ${this.folder} | tail -n 1)`
    return `mount --options-mode ignore -o remount,size=$((${used} + ${kibibytes}))k ${this.folder}`
  }

  #resize(limits) {
    const options = `remount,${optionsOf({ ...this.capacity, ...limits })}`
    execFileSync('mount', ['--options-mode', 'ignore', '-o', options, this.folder])
  }
}

function optionsOf({ bytes, files }) {
  return `size=${bytes},nr_inodes=${files}`
}
