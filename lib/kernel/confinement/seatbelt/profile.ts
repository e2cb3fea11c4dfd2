/** The profile for macOS's `sandbox-exec`. All is denied unless it is allowed, and the last rule that matches wins. */

export interface Reach {
  /** The private folder, and any other that may be written. */
  writable: string[]
  /** Real paths. A deeper one overrules those above it. */
  shown: string[]
  hidden: string[]
  /** True for the whole network, or the ports of this machine's loopback. */
  ports: true | number[]
}

const SYSTEM = ['/usr', '/bin', '/sbin', '/System', '/Library', '/opt/homebrew', '/Applications']
const SETTINGS = ['/private/etc', '/private/var/db/timezone', '/private/var/select', '/dev']

const BASE = `(version 1)
(deny default)
(allow process-exec process-fork sysctl-read file-read-metadata ipc-posix-sem ipc-posix-shm)
(allow signal (target same-sandbox))
(allow process-info* (target same-sandbox))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo") (global-name "com.apple.trustd.agent"))
(allow file-read* (literal "/"))
(allow file-write-data file-ioctl (literal "/dev/null") (literal "/dev/tty") (subpath "/dev/fd"))`

const WHOLE_NETWORK = `(allow network-outbound (remote ip) (literal "/private/var/run/mDNSResponder"))
(allow network-bind network-inbound (local ip))
(allow system-socket)
(allow mach-lookup (global-name "com.apple.SystemConfiguration.configd") (global-name "com.apple.SystemConfiguration.DNSConfiguration"))`

/** The arguments of `sandbox-exec`. Paths are parameters, so no character of theirs can change the profile. */
export function profileArguments({ writable, shown, hidden, ports }: Reach): string[] {
  const paths: string[] = []
  const below = (path: string) => `(subpath (param "P${paths.push(path)}"))`
  const reads = [
    ...[...new Set([...SYSTEM, ...SETTINGS, ...shown])].map((path) => ({
      path,
      rule: 'allow file-read*',
    })),
    // Paths through a hidden folder must still resolve.
    ...hidden.map((path) => ({ path, rule: 'deny file-read-data file-read-xattr' })),
  ].sort((left, right) => left.path.length - right.path.length)
  const rules = [
    BASE,
    // Seatbelt prefers a rule for one operation to one with a star, so each `allow` names those too.
    ...reads.map(
      ({ path, rule }) =>
        `(${rule.replace('*', '* file-read-data file-read-xattr')} ${below(path)})`,
    ),
    ...writable
      .map(below)
      .flatMap((folder) => [
        `(allow file-read* file-read-data file-read-xattr file-write* ${folder})`,
        `(allow network-bind network-inbound network-outbound ${folder})`,
      ]),
    ...(ports === true
      ? [WHOLE_NETWORK]
      : ports.map((port) => `(allow network-outbound (remote ip "localhost:${port}"))`)),
    '(allow network-bind network-inbound (local ip "localhost:*"))',
  ]
  return ['-p', rules.join('\n'), ...paths.map((path, index) => `-DP${index + 1}=${path}`), '--']
}
