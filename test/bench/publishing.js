import { apply, bytesIn, installSite, propose } from '../support/docsite.js'

const MOST_MEGABYTES = 1500

/** Builds the documentation site once, for its time, size and peak memory. */
export function publishing(project) {
  apply(project, propose(project))
  installSite(project)
  const build = ['node', 'docsite/scripts/main.mjs', 'build']
  const { status, stderr } = project.run([
    'time',
    '--format=%e %M',
    '--output=../peak.txt',
    ...build,
  ])
  if (status !== 0) throw new Error(stderr)
  const [seconds, kilobytes] = project.read('../peak.txt').split(' ').map(Number)
  const peak = (kilobytes * 1024) / 1e6
  const size = bytesIn(project.path('docsite/build')) / 1e6
  return {
    cells: [
      `${seconds} s`,
      `${size.toFixed(1)} MB; peak ${peak.toFixed(0)} MB`,
      '',
      `${MOST_MEGABYTES} MB`,
    ],
    isMet: peak <= MOST_MEGABYTES,
  }
}
