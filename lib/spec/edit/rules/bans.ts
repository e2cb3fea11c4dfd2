/** `module forbid` and `module unforbid`. */
import { isDeepStrictEqual } from 'node:util'
import type { Ban } from '#schemas/metadata'
import { Refusal, usageError } from '../../../base/errors/refusal.ts'
import { listed, shellCommand } from '../../../base/text/text.ts'
import { listBansOn } from '../../drift/rules/bans.ts'
import { isWithinModule } from '../../drift/rules/nesting.ts'
import { PACKAGE_REMEDY, packageNameProblem } from '../../validation/rules/import-rules.ts'
import type { RuleEdit } from './edit-rules.ts'
import { checkReason } from './reason.ts'
import { findOtherModules, removeValue } from './uses.ts'

type Subject = Pick<Ban, 'kind' | 'target'>

interface Named {
  others: string[]
  package: string[]
}

/** To forbid something again replaces its reason and its exceptions. */
export async function planForbid(
  edit: RuleEdit,
  request: Named & { reason: string; except: string[] },
): Promise<string[]> {
  const { module, edits, notes } = edit
  const reason = checkReason(request.reason)
  for (const name of request.package) {
    const problem = packageNameProblem(name)
    if (problem) throw usageError(problem, PACKAGE_REMEDY)
    edit.subjects.add(name)
  }
  const except = await findExceptions(edit, request.except)
  const bans = [...(module.block.forbids ?? [])]
  const changes = (await findSubjects(edit, request)).flatMap((subject) => {
    const ban: Ban = { ...subject, reason, ...(except.length > 0 && { except }) }
    const index = bans.findIndex((each) => isSame(each, subject))
    if (isDeepStrictEqual(bans[index], ban)) return []
    bans[index < 0 ? bans.length : index] = ban
    if (
      subject.kind === 'module' &&
      module.block.uses.some(({ target }) => target === ban.target)
    ) {
      const unuse = shellCommand(['concorde', 'module', 'unuse', module.id, ban.target])
      notes.push(
        `${module.id} still uses ${ban.target}, which now allows no import. To drop that too: ${unuse}`,
      )
    }
    return `${module.id} now forbids ${nameOf(ban)}${except.length > 0 ? `, except in ${listed(except)}` : ''}`
  })
  if (changes.length > 0) edits.setJson(module.entry.metadata, ['module', 'forbids'], bans)
  return changes
}

export async function planUnforbid(edit: RuleEdit, request: Named): Promise<string[]> {
  const { module, edits } = edit
  const bans = module.block.forbids ?? []
  // A ban may name a Module that no longer exists.
  const isListed = (name: string) =>
    bans.some((ban) => isSame(ban, { kind: 'module', target: name }))
  const subjects = await findSubjects(edit, request, isListed)
  const kept = bans.filter((ban) => !subjects.some((subject) => isSame(ban, subject)))
  for (const subject of subjects) {
    if (!bans.some((ban) => isSame(ban, subject))) throw unknownBan(edit, subject)
  }
  if (kept.length > 0) edits.setJson(module.entry.metadata, ['module', 'forbids'], kept)
  else removeValue(edit, ['module', 'forbids'])
  return subjects.map((subject) => `${module.id} no longer forbids ${nameOf(subject)}`)
}

async function findSubjects(edit: RuleEdit, named: Named, isId = (_name: string) => false) {
  if (named.others.length + named.package.length === 0) {
    throw usageError('no Module and no package is named', 'Name a Module, or give --package NAME.')
  }
  const others = await findOtherModules(
    edit,
    named.others.filter((name) => !isId(name)),
  ).catch((error) => {
    if (!(error instanceof Refusal) || error.code !== 'unknown_module') throw error
    const remedy = `For an outside package, give --package NAME. ${error.fields.remedy}`
    throw new Refusal({ ...error.fields, remedy })
  })
  const ids = new Set([...named.others.filter(isId), ...others.map(({ id }) => id)])
  return [
    ...[...ids].map((target): Subject => ({ kind: 'module', target })),
    ...[...new Set(named.package)].map((target): Subject => ({ kind: 'package', target })),
  ]
}

async function findExceptions(edit: RuleEdit, names: string[]): Promise<string[]> {
  const { specs, module } = edit
  return (await findOtherModules(edit, names)).map((other) => {
    if (isWithinModule(specs, other, module.id)) return other.id
    throw usageError(
      `${other.id} is not inside ${module.id}, so the ban would not hold for it anyway`,
      'Leave it out of --except.',
    )
  })
}

function unknownBan({ specs, module }: RuleEdit, subject: Subject): Refusal {
  const inherited = listBansOn(specs, module).find((ban) => isSame(ban, subject))
  const own = (module.block.forbids ?? []).map(nameOf)
  return new Refusal({
    code: 'unknown_rule',
    detail: `${module.id} declares no ban of ${nameOf(subject)}`,
    remedy: inherited
      ? `${inherited.by.id} declares it. Lift it there, or forbid it there again with --except ${module.id}`
      : `It forbids: ${listed(own) || 'nothing'}.`,
  })
}

function isSame(left: Subject, right: Subject): boolean {
  return left.kind === right.kind && left.target === right.target
}

function nameOf({ kind, target }: Subject): string {
  return kind === 'package' ? `the package ${target}` : target
}
