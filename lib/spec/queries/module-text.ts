import type { Use } from '#schemas/metadata'
import type { ShownModule } from '#schemas/module-shown'
import { asText, section } from '../../cli/text/layout.ts'

export function moduleText(module: ShownModule): string {
  const sections: Record<string, string[]> = {
    Parent: module.parent === null ? [] : [module.parent],
    Contains: module.contains.map(dependencyLine),
    Uses: module.uses.map(dependencyLine),
    'Used by': module.used_by,
    'Rules on imports': module.import_rules ?? [],
    Includes: module.includes.map(({ kind, target, reason }) => `${target} (${kind}): ${reason}`),
    Participates: module.participates.map(
      ({ contract, version, role, peer }) => `${contract} v${version}, ${role}, with ${peer}`,
    ),
    Documents: module.documents.map(({ path, role }) => `${path} (${role})`),
    Realizations: module.realizations.flatMap(
      ({ id, title, entries, patterns = [], trees = [], open }) => [
        `${id}  ${title}${open ? ' (open to every implement task)' : ''}`,
        ...entries.map((entry) => `  ${entry}`),
        ...patterns.map((pattern) => `  ${pattern} (pattern)`),
        ...trees.map((tree) => `  ${tree} (tree)`),
      ],
    ),
    Promises: module.promises.map(({ id, title }) => `${id}  ${title}`.trimEnd()),
    Terms: module.terms.map(({ id, title, owner }) =>
      owner === module.id ? `${id}  ${title}` : `${id}  ${title} (from ${owner})`,
    ),
  }
  return asText([
    `${module.id}  ${module.title}`,
    ...Object.entries(sections).flatMap(([heading, items]) => section(heading, items)),
  ])
}

function dependencyLine({ target, relies_on, only }: Use): string {
  const name = only ? `${target} (only ${only})` : target
  return relies_on ? `${name}, relying on ${relies_on.join(', ')}` : name
}
