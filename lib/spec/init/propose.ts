import { existsSync, type Stats } from 'node:fs'
import { join } from 'node:path'
import type { Config } from '#schemas/config'
import type { InitProposal } from '#schemas/init-proposal'
import type { Metadata, ModuleBlock, Realization } from '#schemas/metadata'
import { digestOfValue } from '../../base/digest.ts'
import { Refusal } from '../../base/errors.ts'
import { prettyJson } from '../../base/json.ts'
import { foldersAbove, withoutSlash } from '../../base/paths.ts'
import { CONFIG, DEFAULT_REGISTRY } from '../../base/places.ts'
import { installedFiles, PROFILE, protocolBinding } from '../load/configuration.ts'
import { metadataPath } from '../load/model.ts'
import { WorktreeTree } from '../load/worktree-tree.ts'
import { registryRecord } from '../registry.ts'
import { bindableFiles, entriesBinding } from './entries.ts'
import { markdownText, oneLine } from './markdown-text.ts'

const ROOT_MODULE = 'module.project'
const ENTRY = 'specs/project/module.md'
const VIRTUAL_ENVIRONMENTS = ['.venv/bin/python', 'venv/bin/python']

const REALIZATIONS = {
  files: {
    title: 'Project files',
    prose:
      'This Module binds the files that existed when its Spec was created. Each stays here until a child Module takes it over.',
  },
  installation: {
    title: 'Concorde installation',
    prose:
      'The Concorde installer wrote or amended these files. Workers may change only those that it amended.',
  },
}

/** The files of a first Spec: one root Module that binds everything and promises nothing. */
export async function proposeFirstSpec(
  root: string,
  { name, python, proposalFile }: { name: string; python?: string; proposalFile?: Stats },
): Promise<InitProposal> {
  const tree = new WorktreeTree(root)
  if (tree.kind(CONFIG) !== 'missing') throw alreadyInitialized(CONFIG)
  const remedy = 'Install the Spec tools first, with: concorde install'
  const protocol = await protocolBinding(tree, { code: 'not_installed', remedy })
  refuseObstacle(tree)
  const parts = await realizationsOf(tree, proposalFile)

  const title = oneLine(name)
  const block: ModuleBlock = {
    title,
    owns: [ENTRY],
    contains: [],
    uses: [],
    includes: [],
    participates: [],
  }
  const metadata: Metadata = {
    schema_version: 3,
    document: { id: 'document.project.module', owner: ROOT_MODULE, role: 'module' },
    module: block,
    defines: parts.map(({ realization }) => realization),
    relations: [],
  }
  const reading = [
    `# ${markdownText(title)}`,
    '## Purpose',
    'This is the root Module of the project. Its purpose is not written down yet, so it makes no promise.',
    ...(parts.length > 0 ? ['## Files'] : []),
    ...parts.map(({ realization, prose }) => `<a id="${realization.id}"></a>${prose}`),
  ]
  const registry = { schema_version: 3, modules: [registryRecord(ROOT_MODULE, ENTRY, block)] }
  const config: Config = {
    profile_version: PROFILE,
    protocol,
    python: python ?? VIRTUAL_ENVIRONMENTS.find((path) => existsSync(join(root, path))),
  }
  return {
    name: title,
    source_digest: digestOfValue({ protocol, defines: metadata.defines }),
    files: [
      { path: CONFIG, content: prettyJson(config) },
      { path: DEFAULT_REGISTRY, content: prettyJson(registry) },
      { path: ENTRY, content: `${reading.join('\n\n')}\n` },
      { path: metadataPath(ENTRY), content: prettyJson(metadata) },
    ],
  }
}

function refuseObstacle(tree: WorktreeTree): void {
  const obstacle = foldersAbove(ENTRY).findLast(
    (path) => !['folder', 'missing'].includes(tree.kind(path)),
  )
  if (obstacle === undefined) return
  throw new Refusal({
    code: 'path_in_use',
    detail: `${ENTRY} needs a plain folder here, and there is a file or a symbolic link`,
    remedy: 'Move it out of the way, then propose again.',
    location: { path: withoutSlash(obstacle) },
  })
}

async function realizationsOf(tree: WorktreeTree, proposalFile?: Stats) {
  const installed = installedFiles(tree).all
  const taken = [ENTRY, metadataPath(ENTRY), ...installed]
  const files = await bindableFiles(tree, proposalFile)
  const entries = {
    files: entriesBinding(
      files.filter((path) => !taken.includes(path)),
      taken,
    ),
    installation: files.filter((path) => installed.includes(path)).sort(),
  }
  return (['files', 'installation'] as const)
    .filter((key) => entries[key].length > 0)
    .map((key) => {
      const id = `realization.project.${key}`
      const { title, prose } = REALIZATIONS[key]
      const realization: Realization = {
        id,
        type: 'realization',
        title,
        meaning: `#${id}`,
        entries: entries[key],
      }
      return { realization, prose }
    })
}

export function alreadyInitialized(path: string): Refusal {
  return new Refusal({
    code: 'already_initialized',
    detail: 'this file of a first Spec exists already',
    remedy: 'Edit the Specs that are there. To start again, move the file away first.',
    location: { path },
  })
}
