import { isWithin } from '../../base/files/paths.ts'

/** One thing in a sandbox's file system. `at` is its absolute path there. */
export type Mount = Placement & {
  /** Whether the sandbox may start without it, if the host no longer has anything at `at`. */
  mayVanish?: boolean
  /** A text file whose paths must lead to the program's own files. See `SandboxPaths`. */
  hasPaths?: boolean
  /** A folder of Git objects, which is too large to copy. */
  isObjectStore?: boolean
}

type Placement =
  | { kind: 'read-only' | 'writable'; at: string; from: string }
  | { kind: 'link'; at: string; target: string }
  /** An `empty` folder is read-only. A `temporary` one is writable and goes with the sandbox. */
  | { kind: 'empty' | 'temporary' | 'proc' | 'dev'; at: string }

export function readOnly(from: string, at = from): Mount {
  return { kind: 'read-only', from, at }
}

export function writable(from: string, at = from): Mount {
  return { kind: 'writable', from, at }
}

export function withPaths(mount: Mount): Mount {
  return { ...mount, hasPaths: true }
}

/** Mounts may come in any order; of two at one path, the later wins. This puts each after those above it. */
export function orderMounts(mounts: Mount[]): Mount[] {
  const unique = [...new Map(mounts.map((mount) => [mount.at, mount])).values()]
  // Mounting below a link would land wherever the link points, so there the link gives way.
  const givesWay = (link: Mount) =>
    unique.some((other) => other !== link && isWithin(other.at, link.at))
  return unique
    .filter((mount) => mount.kind !== 'link' || !givesWay(mount))
    .sort((left, right) => left.at.length - right.at.length)
}
