import { groupBy } from '../../../base/collections.ts'
import { withoutSlash } from '../../../base/files/paths.ts'
import { singleSpaced } from '../../../base/text/text.ts'
import { shortName } from '../../edit/identity.ts'
import { normalizedTitle } from '../../nodes.ts'
import { ROOT_MODULE } from '../plan/plan.ts'
import type { Unit } from './units.ts'

const LONGEST_SLUG = 60
const LONGEST_TITLE = 120
/** A heading with these characters could be read as a requirement, a scenario or a test declaration. */
const NOT_IN_A_TITLE = /[\p{Cc}:;—–]|\s-+/gu

/** Gives each unit an id and a title. Units with the same name are told apart by their folders. */
export function nameUnits(units: Unit[], projectTitle: string) {
  const slugs = chooseUniqueNames(
    units.map(({ name, folder, files }) => [
      slugOf(unscoped(name)) || slugOf(folder),
      slugOf(files ? folder + name : folder) || 'part',
    ]),
    { taken: shortName(ROOT_MODULE), keyOf: (slug) => slug, separator: '-' },
  )
  const titles = chooseUniqueNames(
    units.map(({ name, folder }) => {
      const place = titleOf(withoutSlash(folder))
      const title = titleOf(name) || place
      return [title, place.endsWith(`/${title}`) ? place : `${title} (${place}/)`.trim()]
    }),
    { taken: projectTitle, keyOf: normalizedTitle, separator: ' ' },
  )
  return units.map((unit, index) => ({
    ...unit,
    id: `module.${slugs[index]}`,
    title: titles[index] as string,
  }))
}

/** `core` for `@shop/core`, and for `example.com/shop/core/v2`. */
export function unscoped(name: string): string {
  return name.replace(/\/v\d+$/, '').replace(/^.*\//, '')
}

export function slugOf(text: string): string {
  const plain = text.normalize('NFKD').replace(/\p{M}/gu, '').toLowerCase()
  return plain
    .replace(/[^a-z0-9]+/g, '-')
    .slice(-LONGEST_SLUG)
    .replace(/^-|-$/g, '')
}

export function titleOf(name: string): string {
  return [...singleSpaced(name.replace(NOT_IN_A_TITLE, ' '))].slice(0, LONGEST_TITLE).join('')
}

/** Picks each pair's short name if it is unique, else its long name, with a number if that is taken too. */
function chooseUniqueNames(
  pairs: [short: string, long: string][],
  { taken, keyOf, separator }: { taken: string; keyOf(name: string): string; separator: string },
): string[] {
  const wanting = groupBy([taken, ...pairs.map(([short]) => short)], keyOf)
  const used = new Set([keyOf(taken), ''])
  return pairs.map(([short, long]) => {
    const wanted = keyOf(short) && wanting.get(keyOf(short))?.length === 1 ? short : long
    let name = wanted
    for (let number = 2; used.has(keyOf(name)); number++) name = `${wanted}${separator}${number}`
    used.add(keyOf(name))
    return name
  })
}
