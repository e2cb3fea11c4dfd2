import { nameOf, parentOf } from '../../../base/files/paths.ts'
import type { Ecosystem } from '../ecosystem.ts'
import { cargo } from './cargo.ts'
import { go } from './go.ts'
import { gradle } from './gradle.ts'
import { maven } from './maven.ts'
import { npm } from './npm.ts'
import { python } from './python.ts'

export const ECOSYSTEMS: Ecosystem[] = [
  npm,
  cargo,
  go,
  python,
  maven,
  gradle,
  markedBy('dotnet', /\.[cf]sproj$/),
  markedBy('ruby', /\.gemspec$/),
  markedBy('composer', /(?:^|\/)composer\.json$/),
  markedBy('mix', /(?:^|\/)mix\.exs$/),
]

/** The manifest is not read: it marks its folder as a package of that name, without dependencies. */
function markedBy(kind: string, manifest: RegExp): Ecosystem {
  return {
    kind,
    manifest,
    read: (_, path) => ({ name: nameOf(parentOf(path)) || undefined, needs: [] }),
  }
}
