import { cpSync } from 'node:fs'
import { delimiter, join, resolve } from 'node:path'
import type { ModelMap } from '#schemas/model-map'
import type { WorkerSettings } from '#schemas/workers'
import { replaceFile, replaceJson } from '../../base/files/files.ts'
import { findNode } from '../../base/process/search-path.ts'
import { CONFIG, WORKERS_FILE } from '../../base/project/file-names.ts'
import { shellCommand } from '../../base/text/text.ts'
import { DemoShell } from './shell.ts'

const EXAMPLE = resolve('share/example')
const AUTHOR = { name: 'Concorde demo', email: 'demo@example.invalid' }

/** Copies the example shop into `folder`, installs Concorde and commits. Without `model`, its worker is scripted. */
export async function setUpShop(folder: string, model: string | undefined): Promise<DemoShell> {
  const root = join(folder, 'shop')
  const modelMap = join(folder, 'models.json')
  cpSync(join(EXAMPLE, 'project'), root, { recursive: true })
  replaceJson(modelMap, buildModelMap(model))
  replaceJson(join(root, WORKERS_FILE), buildWorkerSettings(model))
  replaceFile(join(folder, 'gitconfig'), `[user]\nname = ${AUTHOR.name}\nemail = ${AUTHOR.email}\n`)

  const shell = new DemoShell(root, {
    PATH: [join(root, '.concorde/bin'), process.env.PATH].join(delimiter),
    CONCORDE_MODEL_MAP: modelMap,
    GIT_CONFIG_GLOBAL: join(folder, 'gitconfig'),
    GIT_PAGER: 'cat',
  })
  await shell.runQuietly('git init --initial-branch=main')
  await shell.runQuietly(shellCommand([findNode(), resolve('dist/bin/concorde.cjs'), 'install']))
  // The shop comes with its Specs, so only the configuration is taken from the proposal.
  const config = '.result.files[] | select(.path == ".concorde/config.json").content'
  const proposal = await shell.runQuietly(`concorde init --propose --name Shop --jq '${config}'`)
  replaceFile(join(root, CONFIG), `${proposal.trimEnd()}\n`)
  await shell.runQuietly('git add --all && git commit --message "Start the shop"')
  return shell
}

function buildModelMap(model: string | undefined): ModelMap {
  const scripted = { command: { argv: [findNode(), join(EXAMPLE, 'scripted-worker.mjs')] } }
  const reviewer = { command: { argv: ['sh', join(EXAMPLE, 'scripted-reviewer.sh')] } }
  return {
    schema_version: 1,
    models: {
      careless: { command: { argv: ['sh', join(EXAMPLE, 'overstepping-worker.sh')] } },
      careful: model === undefined ? scripted : { claude: model },
      reviewer: model === undefined ? reviewer : { claude: model },
    },
  }
}

function buildWorkerSettings(model: string | undefined): WorkerSettings {
  const backend = model === undefined ? 'command' : 'claude'
  return {
    schema_version: 2,
    enabled_models: { careless: {}, careful: {}, reviewer: {} },
    default: { backend: 'command', model: 'careless' },
    operations: {
      implement: { default: { backend, model: 'careful' } },
      code_review: { default: { backend, model: 'reviewer' } },
    },
  }
}
