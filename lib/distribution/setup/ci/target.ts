/** Decides which CI system to set up. This comes before setup writes anything, since it may have to refuse. */
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { Refusal, usageError } from '../../../base/errors/refusal.ts'
import { findRepository, guessHostKind, type HostKind } from '../../../base/git/remote-address.ts'
import { listRemotes } from '../../../base/git/remotes.ts'
import { readPullRequestSettings } from '../../../base/project/pull-request-settings.ts'
import { GITLAB_FILE } from '../../install/ci-block.ts'
import { type CiSource, parseCiSource } from './source.ts'

export interface CiTarget {
  host: HostKind
  /** Absent if the project has no remote yet, or several and no origin. */
  remote?: string
  isOnGitHubCom: boolean
  /** From `--ci-source`. */
  source?: CiSource
}

const CI_FILES: [HostKind, string][] = [
  ['github', '.github/workflows'],
  ['gitlab', GITLAB_FILE],
]

/** A code host reads its CI files at the top of the repository, and those may be other projects' too. */
export function ciNeedsTop(root: string): Refusal {
  return new Refusal({
    code: 'subfolder_unsupported',
    detail: `setup cannot write the CI jobs of ${root}, which is a subfolder of its repository`,
    remedy:
      'Leave out --pull-requests, and add a job that runs the gate in that folder. See: concorde help git',
  })
}

export async function chooseCiTarget(
  root: string,
  flags: { host?: HostKind; source?: string },
): Promise<CiTarget> {
  const source = flags.source === undefined ? undefined : parseCiSource(flags.source)
  const settings = readPullRequestSettings(root)
  const remotes = await listRemotes(root)
  const remote =
    settings?.remote ?? remotes.find((name) => name === 'origin' || remotes.length === 1)
  const repository =
    remote && remotes.includes(remote) ? await findRepository(root, remote, 'fetch') : undefined
  const [byFiles, other] = CI_FILES.filter(([, path]) => existsSync(join(root, path)))
  const host =
    flags.host ??
    settings?.host ??
    (repository && guessHostKind(repository)) ??
    (other ? undefined : byFiles?.[0])
  if (!host) {
    throw usageError(
      "neither the project's remote nor its CI files tell whether it is on GitHub or GitLab",
      'Add --host github or --host gitlab.',
    )
  }
  const isOnGitHubCom = !repository || repository.host === 'github.com'
  return { host, remote, isOnGitHubCom, source }
}
