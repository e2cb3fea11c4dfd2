/** What setup cannot do for a project that works by pull requests. */
import type { CiFile, Note } from '#schemas/setup'
import { hasPart } from '../../../cli/load.ts'
import { GITLAB_FILE } from '../../install/ci-block.ts'
import type { Files } from '../files.ts'
import type { GitLabPipeline } from './gitlab-pipeline.ts'
import { GATE_JOB, type JobPlan } from './jobs.ts'
import type { CiTarget } from './target.ts'

const AGAIN = 'run concorde setup --pull-requests again.'

const COMMIT_NOTE: Note = {
  detail: "Tasks start from the remote's main branch, which does not have these files yet.",
  fix: 'Commit them, push them to a new branch, and open its pull request. Merge it before that of any task.',
}

const HOST_NOTES: Record<CiTarget['host'], Note[]> = {
  github: [
    {
      detail: 'GitHub does not stop a pull request that fails the gate until you tell it to.',
      fix: `In the ruleset or protection of your main branch, require the status check "${GATE_JOB}".`,
    },
  ],
  gitlab: [
    {
      detail: 'GitLab does not stop a merge request that fails the gate until you tell it to.',
      fix: 'Under Settings > Merge requests, turn on "Pipelines must succeed".',
    },
    {
      detail: "A job's own token cannot read approvals, and some changes need one.",
      fix: 'Set the masked CI/CD variable CONCORDE_GITLAB_TOKEN to an access token with the scope read_api.',
    },
    {
      detail: 'The checks run in a sandbox, which Docker denies by default.',
      fix: 'Give the job concorde-checks a runner with privileged = true, as those of gitlab.com are. For a runner without, see: concorde help confinement',
    },
  ],
}

export function noteHostSettings(
  project: Files,
  target: CiTarget,
  plan: JobPlan,
  files: CiFile[],
): Note[] {
  const { host } = target
  const notes = files.flatMap((file) => noteUnwrittenFile(file, target))
  if (!plan.source && files.some(({ status }) => status === 'written' || status === 'unchanged')) {
    notes.push({
      detail: 'Setup does not know where CI can fetch Concorde, so the jobs read two variables.',
      fix: 'Run setup again with --ci-source URL#REV, or set the CI variables CONCORDE_REPOSITORY and CONCORDE_REF. Jobs for forks may not get variables.',
    })
  }
  const hasTasks = hasPart(project.root, 'coordination')
  if (hasTasks && !target.remote) {
    notes.push({
      detail: 'The project has no remote named origin, so tasks cannot be published yet.',
      fix: 'Run: git remote add origin URL. Or name another remote as pull_requests.remote in .concorde/config.json',
    })
  }
  const hasOwners = ['', 'docs/', `.${host}/`].some((folder) => project.has(`${folder}CODEOWNERS`))
  const ciPath = host === 'github' ? '/.github/' : `/${GITLAB_FILE}`
  const owners = {
    detail: 'A pull request can edit the CI file that judges it.',
    fix: `${hasOwners ? 'Make sure that CODEOWNERS covers' : `Create .${host}/CODEOWNERS with an owner for`} ${ciPath} and for that file itself, and require the code owners' review.`,
  }
  const isNew = files.some(({ status }) => status === 'written')
  return [...notes, ...(isNew && hasTasks ? [COMMIT_NOTE] : []), ...HOST_NOTES[host], owners]
}

export function noteGitLabPipeline({
  runsForMergeRequests,
  hasUnreadIncludes,
  stage,
}: GitLabPipeline): Note[] {
  const inBranches = {
    detail:
      "Your jobs run in branch pipelines, so the gate does too. It does not see a fork's merge request there.",
    fix: `To change that, turn on merge request pipelines with workflow:rules, and ${AGAIN}`,
  }
  const unknownStages = {
    detail: `Setup cannot read every file that ${GITLAB_FILE} includes, and has put its jobs in the stage "${stage}".`,
    fix: 'If your pipeline has no such stage, change it.',
  }
  return [
    ...(runsForMergeRequests ? [] : [inBranches]),
    ...(hasUnreadIncludes ? [unknownStages] : []),
  ]
}

function noteUnwrittenFile({ path, status, reason }: CiFile, { source }: CiTarget): Note[] {
  if (status === 'kept') {
    const fix = `If it does not run the gate yet, move it aside and ${AGAIN} Then combine the two files.`
    return [{ detail: `${path} was not changed, because ${reason}.`, fix }]
  }
  if (status !== 'edited' || !source) return []
  return [
    {
      detail: `You have edited Concorde's lines in ${path}, so --ci-source did not change them.`,
      fix: `Make sure that they fetch ${source.url} at ${source.revision}.`,
    },
  ]
}
