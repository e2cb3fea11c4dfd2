import { readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { groupBy } from '../../base/collections.ts'
import { readIfPresent } from '../../base/files/files.ts'
import { sortedByBytes } from '../../base/files/paths.ts'
import { singleSpaced } from '../../base/text/text.ts'
import type { Outputs } from './bundler.ts'

export const NOTICES = 'dist/NOTICES.txt'

const PACKAGE_FOLDER = /^.*node_modules\/(?:@[^/]+\/)?[^/]+/
const LICENCE_FILE = /^(?:licen[cs]e|copying|notice|third.party)/i
/** The title and copyright lines of an MIT or ISC licence, after which its wording is the same for all. */
const HEADING = /^(?:(?:.*\b(?:MIT|ISC)\b.*|Copyright.*|\s*)\r?\n){1,8}(?=Permission )/

/** Gathers the licence of every package that some bundle holds code of. */
export function writeNotices(outputs: Outputs): void {
  const inputs = Object.values(outputs).flatMap(({ inputs }) => Object.keys(inputs))
  const folders = new Set(inputs.flatMap((input) => PACKAGE_FOLDER.exec(input) ?? []))
  const groups = groupBy(sortedByBytes(folders).map(noticeOf), ({ terms }) => singleSpaced(terms))
  const notices = [...groups.values()].map((members) => {
    const holders = sortedByBytes(new Set(members.map(({ holder }) => holder)))
    return `\n${holders.join('\n')}\n\n${members[0]?.terms}\n`
  })
  const opening =
    "Concorde's bundles hold code of these packages, each under its own licence.\n" +
    'Packages whose licences differ only in the copyright lines are listed together.\n'
  writeFileSync(NOTICES, [opening, ...notices].join(`\n${'='.repeat(80)}\n`))
}

function noticeOf(folder: string): { holder: string; terms: string } {
  const read = (file: string) => readFileSync(`${folder}/${file}`, 'utf8').trim()
  const { name, version, license } = JSON.parse(read('package.json'))
  const texts = readdirSync(folder).filter((file) => LICENCE_FILE.test(file))
  // A package may leave out its own licence, or those of the compiled code that it holds.
  const added = readIfPresent(`share/licences/${name}.txt`)?.toString().trim() ?? []
  const licences = texts.map(read).concat(added)
  if (licences.length === 0) throw new Error(`${name} is bundled, but comes with no licence text`)
  const text = licences.join('\n\n')
  const [heading = ''] = HEADING.exec(text) ?? []
  const copyrights = heading.split('\n').filter((line) => /copyright/i.test(line))
  const holder = [`${name} ${version} (${license})`, ...copyrights.map(singleSpaced)].join('\n  ')
  return { holder, terms: text.slice(heading.length) }
}
