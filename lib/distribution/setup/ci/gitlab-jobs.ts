import type { GitLabPipeline } from './gitlab-pipeline.ts'
import { GATE_JOB, type JobPlan, toYaml } from './jobs.ts'
import type { Toolchain } from './packages.ts'
import { listFetchCommands } from './source.ts'

const CHECKS_JOB = `${GATE_JOB}-checks`

/** What Node's image lacks, from Debian. */
const TOOLCHAIN_COMMANDS: Record<Toolchain, { packages: string[]; command?: string }> = {
  node: { packages: [] },
  python: {
    packages: ['python3-dev', 'python3-venv', 'pipx'],
    command: 'export PIPX_BIN_DIR=/usr/local/bin',
  },
  go: { packages: ['golang-go'] },
  rust: { packages: ['rustup'], command: 'rustup default stable' },
  maven: { packages: ['default-jdk-headless', 'maven'] },
  gradle: { packages: ['default-jdk-headless'] },
  ruby: { packages: ['ruby-full', 'ruby-bundler'] },
  php: { packages: ['composer', 'php-mbstring', 'php-xml'] },
}

/** Lets the job fetch Concorde from a private project of the same GitLab. No other host gets the token. */
const JOB_LOGIN =
  '-c "url.https://gitlab-ci-token:$CI_JOB_TOKEN@$CI_SERVER_FQDN/.insteadOf=$CI_SERVER_URL/" '

/** A protected branch, such as one for releases, got its commits through the gate. A failure there would stop a deployment. */
const ON_WORK_BRANCH =
  '$CI_COMMIT_BRANCH && $CI_COMMIT_BRANCH != $CI_DEFAULT_BRANCH && $CI_COMMIT_REF_PROTECTED != "true"'

/** These releases of Node ended before Debian 13 came out, so they have no such image. */
const WITHOUT_IMAGE = [21, 23]

const CODE_QUALITY_REPORT = 'gl-code-quality-report.json'
const RUN_GATE = `node "$CONCORDE" ci gate --gitlab-file ${CODE_QUALITY_REPORT}`

export function formatGitLabJobs(
  { source, packages, shards }: JobPlan,
  pipeline: GitLabPipeline,
): string {
  const toolchains = [...packages.toolchains].map((toolchain) => TOOLCHAIN_COMMANDS[toolchain])
  const debianPackages = new Set(['bubblewrap', ...toolchains.flatMap((each) => each.packages)])
  const condition = pipeline.runsForMergeRequests
    ? '$CI_PIPELINE_SOURCE == "merge_request_event"'
    : ON_WORK_BRANCH
  const { nodeVersion } = packages
  return toYaml({
    [GATE_JOB]: {
      stage: pipeline.stage,
      needs: [],
      rules: [{ if: condition }],
      image: `node:${WITHOUT_IMAGE.includes(nodeVersion) ? nodeVersion + 1 : nodeVersion}-trixie`,
      inherit: { default: ['tags'] },
      variables: {
        GIT_DEPTH: 0,
        ...(packages.hasSubmodules && { GIT_SUBMODULE_STRATEGY: 'recursive' }),
        ...(source && { CONCORDE_REPOSITORY: source.url, CONCORDE_REF: source.revision }),
      },
      before_script: [
        'CONCORDE_SOURCE=$(mktemp -d)',
        ...listFetchCommands('"$CONCORDE_SOURCE"', JOB_LOGIN),
        'CONCORDE=$(sh "$CONCORDE_SOURCE/share/action/build.sh")',
      ],
      script: [RUN_GATE],
      artifacts: { when: 'always', reports: { codequality: CODE_QUALITY_REPORT } },
    },
    [CHECKS_JOB]: {
      extends: GATE_JOB,
      ...(shards > 1 && { parallel: shards }),
      script: [
        'apt-get update -qq',
        `apt-get install --yes -qq ${[...debianPackages].join(' ')}`,
        ...toolchains.flatMap(({ command }) => command ?? []),
        ...packages.commands,
        ...(packages.programFolder ? [`export PATH="$PWD/${packages.programFolder}:$PATH"`] : []),
        `${RUN_GATE} --checks --shard "\${CI_NODE_INDEX:-1}/\${CI_NODE_TOTAL:-1}"`,
      ],
    },
  })
}
