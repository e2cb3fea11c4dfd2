import { append } from '../../../base/collections.ts'

/** A name that more files share is no evidence for any of them. */
const MOST_NAMESAKES = 100

/** Finds the files that an import could mean, if some setting that drift has not read leads to their folder. */
export class NameIndex {
  readonly #byEnd = new Map<string, { file: string; name: string }[]>()

  /** `nameOf` gives the path by which a file is imported from the project's root, if it can be. */
  constructor(files: string[], nameOf: (file: string) => string | undefined) {
    for (const file of files) {
      const name = nameOf(file)
      if (name === undefined) continue
      for (const end of new Set([endOf(name, 1), endOf(name, 2)])) {
        append(this.#byEnd, end, { file, name })
      }
    }
  }

  /** Each file whose name ends in `tail`, with the folder from which `tail` leads to it. */
  find(tail: string): { file: string; root: string }[] {
    return (this.#byEnd.get(endOf(tail, 2)) ?? [])
      .slice(0, MOST_NAMESAKES)
      .filter(({ name }) => name === tail || name.endsWith(`/${tail}`))
      .map(({ file, name }) => ({ file, root: name.slice(0, -tail.length) }))
  }
}

function endOf(name: string, segments: number): string {
  return name.split('/').slice(-segments).join('/')
}
