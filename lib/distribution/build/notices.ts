import { readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { readIfPresent } from '../../base/files/files.ts'
import { sortedByBytes } from '../../base/files/paths.ts'
import type { Outputs } from './bundler.ts'

export const NOTICES = 'dist/NOTICES.txt'

const PACKAGE_FOLDER = /^.*node_modules\/(?:@[^/]+\/)?[^/]+/
const LICENCE_FILE = /^(?:licen[cs]e|copying|notice|third.party)/i

/** Gathers the licence of every package that some bundle holds code of. */
export function writeNotices(outputs: Outputs): void {
  const inputs = Object.values(outputs).flatMap(({ inputs }) => Object.keys(inputs))
  const folders = new Set(inputs.flatMap((input) => PACKAGE_FOLDER.exec(input) ?? []))
  const notices = sortedByBytes(new Set([...folders].map(noticeOf)))
  const opening = "Concorde's bundles hold code of these packages, each under its own licence.\n"
  writeFileSync(NOTICES, [opening, ...notices].join(`\n${'='.repeat(80)}\n`))
}

function noticeOf(folder: string): string {
  const read = (file: string) => readFileSync(`${folder}/${file}`, 'utf8').trim()
  const { name, version, license } = JSON.parse(read('package.json'))
  const texts = readdirSync(folder).filter((file) => LICENCE_FILE.test(file))
  // A package may leave out its own licence, or those of the compiled code that it holds.
  const added = readIfPresent(`share/licences/${name}.txt`)?.toString().trim() ?? []
  const licences = texts.map(read).concat(added)
  if (licences.length === 0) throw new Error(`${name} is bundled, but comes with no licence text`)
  return `${[`${name} ${version} (${license})`, ...licences].join('\n\n')}\n`
}
