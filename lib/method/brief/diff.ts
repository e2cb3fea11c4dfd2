import { fenced } from './markdown.ts'

const LONGEST_DIFF = 200_000

/** In a long diff each file gets an equal share, so that a lockfile does not crowd out the code. */
export function formatDiff(bytes: Buffer): string {
  const diff = bytes.toString()
  if (diff === '') return 'There is no diff to show.'
  const files = diff.split(/^(?=diff --git )/m)
  const limitPerFile =
    diff.length > LONGEST_DIFF ? Math.max(500, LONGEST_DIFF / files.length) : Infinity
  const cut = (file: string) =>
    file.length > limitPerFile
      ? `${file.slice(0, limitPerFile)}\n[... cut short: read the file ...]\n`
      : file
  return fenced(files.map(cut).join('').trimEnd())
}
