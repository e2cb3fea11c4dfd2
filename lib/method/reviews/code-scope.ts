/** What a code review looks at, and which Module's reviewer gets which part of it. */

import type { Binding } from '#schemas/binding'
import type { Grant } from '#schemas/grant'
import type { PathImpact } from '#schemas/impact'
import changeScope from '../../../share/prompts/method/code-review-change.md'
import moduleScope from '../../../share/prompts/method/code-review-module.md'
import { asRefusal, passedOn, Refusal } from '../../base/errors/refusal.ts'
import { statIfPresent } from '../../base/files/files.ts'
import { createPatch } from '../../base/git/patches.ts'
import { requireMergeBase } from '../../base/git/revisions.ts'
import { Levels, RANK } from '../../base/ownership/levels.ts'
import { callCommand } from '../../cli/call.ts'
import type { Run } from '../../execution/runs/run.ts'
import { snapshotOf } from '../../kernel/delivery/snapshot.ts'
import { diffText } from '../diff-text.ts'
import { ownBase } from '../own-base.ts'
import { bullets, fill } from '../prompt.ts'

/** One reviewer's part. */
export interface Share {
  reviewed: string[]
  namedOnly: string[]
  /** The files that it may cite though it cannot read them: they are gone, or only named. */
  unreadable: string[]
  /** For the brief. */
  text: string
}

export interface Scope {
  scope: 'change' | 'module'
  base: string | null
  shareOf(module: string, grant: Grant): Promise<Share>
}

/** Outside a task, a review is of a change exactly when it has a base. */
export async function scopeOf(
  run: Run,
  asked: { scope?: Scope['scope']; base?: string },
  binding: Binding | undefined,
): Promise<Scope> {
  const scope = asked.scope ?? (binding || asked.base ? 'change' : 'module')
  if (scope === 'change') return changeSince(run, await baseOf(run, asked.base, binding))
  if (asked.base !== undefined) {
    const detail = "a review of a Module's whole code has no base"
    throw new Refusal({
      code: 'base_in_module_scope',
      detail,
      remedy: 'Leave out --base or --scope.',
    })
  }
  return { scope, base: null, shareOf: (module) => wholeModule(run, module) }
}

async function baseOf({ project }: Run, named: string | undefined, binding?: Binding) {
  if (named !== undefined) {
    return requireMergeBase(project.root, named).catch((error) => {
      throw passedOn(asRefusal(error), `the base ${named} cannot be used`, 'unresolved_base')
    })
  }
  if (binding) return ownBase(project, binding.base_commit)
  const detail = 'outside a task, nothing says where the change begins'
  throw new Refusal({ code: 'no_base', detail, remedy: 'Give --base REV, or --scope module.' })
}

async function wholeModule({ project }: Run, module: string): Promise<Share> {
  const list = (
    await callCommand(project, 'modules', {
      modules: [module],
      files: true,
    })
  ).result
  const reviewed = list.modules[0]?.files ?? []
  const text = fill(moduleScope, { files: bullets(reviewed, '') })
  return { reviewed, namedOnly: [], unreadable: [], text }
}

async function changeSince({ project: { root }, modules }: Run, base: string): Promise<Scope> {
  const [{ paths }, now] = await Promise.all([
    callCommand({ root }, 'impact', { base }).then(({ result }) => result),
    snapshotOf(root),
  ])
  const shareOf = async (module: string, grant: Grant): Promise<Share> => {
    const levels = new Levels(grant)
    // A path of none of the run's Modules needs a reviewer too, if only to be called out of scope.
    const isOwn = ({ owners }: PathImpact) =>
      owners.includes(module) ||
      (module === modules[0] && !owners.some((id) => modules.includes(id)))
    const isGone = (path: string) => !statIfPresent(`${root}/${path}`)
    const isReadable = ({ path, kind }: PathImpact) =>
      RANK[levels.of(path)] >= RANK.ro || (kind === 'bound' && isGone(path))
    const own = paths.filter(isOwn)
    const reviewed = own.filter(isReadable).map(({ path }) => path)
    const namedOnly = own.filter((each) => !isReadable(each)).map(({ path }) => path)
    const text = fill(changeScope, {
      diff: diffText(await createPatch(root, [base, now], reviewed)),
      named: bullets(namedOnly, 'There are none.'),
    })
    return { reviewed, namedOnly, unreadable: [...reviewed.filter(isGone), ...namedOnly], text }
  }
  return { scope: 'change', base, shareOf }
}
