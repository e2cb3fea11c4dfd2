import { type Mount, orderMounts } from '../../sandbox/mounts.ts'

export function mountArguments(mounts: Mount[]): string[] {
  const ordered = orderMounts(mounts)
  // Made read-only last, since a mount point cannot be made in a read-only folder.
  const sealed = ['/', ...ordered.filter(({ kind }) => kind === 'empty').map(({ at }) => at)]
  return [...ordered.flatMap(argumentsFor), ...sealed.flatMap((at) => ['--remount-ro', at])]
}

function argumentsFor(mount: Mount): string[] {
  switch (mount.kind) {
    case 'read-only':
      return ['--ro-bind', mount.from, mount.at]
    case 'writable':
      return ['--bind', mount.from, mount.at]
    case 'link':
      return ['--symlink', mount.target, mount.at]
    case 'empty':
    case 'temporary':
      return ['--tmpfs', mount.at]
    default:
      return [`--${mount.kind}`, mount.at]
  }
}
