import { nameOf, parentOf } from '../../../base/files/paths.ts'
import type { Ecosystem, Manifest } from '../ecosystem.ts'
import { field, pairsAt, textAt, textsAt } from '../fields.ts'
import { isInSamples } from '../folder-names.ts'

const REQUIREMENT_NAME = /^\s*([\w.-]+)/

export const python: Ecosystem = {
  kind: 'python',
  manifest: /(?:^|\/)(?:pyproject\.toml|setup\.py)$/,
  canonical: (name) => name.toLowerCase().replace(/[-_.]+/g, '-'),

  read(repository, path) {
    const folder = parentOf(path)
    if (nameOf(path) === 'pyproject.toml') return projectOf(repository.readData(path, 'toml'))
    // Beside an __init__.py it is an ordinary module. Its arguments are code, which we never run.
    if (repository.has(`${folder}__init__.py`)) return undefined
    const buildsPackage = /\b(?:setuptools|distutils)\b/.test(repository.text(path) ?? '')
    return buildsPackage ? { name: nameOf(folder) || undefined, needs: [] } : undefined
  },

  workspaces: (repository) =>
    repository
      .filesNamed('pyproject.toml')
      .filter((path) => !isInSamples(path))
      .map((path) => {
        const workspace = field(repository.readData(path, 'toml'), 'tool', 'uv', 'workspace')
        return {
          path,
          members: textsAt(workspace, 'members'),
          excluded: textsAt(workspace, 'exclude'),
        }
      }),
}

function projectOf(manifest: unknown): Manifest | undefined {
  if (!manifest) return undefined
  const poetry = field(manifest, 'tool', 'poetry')
  const requirements = [
    ...textsAt(manifest, 'project', 'dependencies'),
    ...[
      ...pairsAt(manifest, 'project', 'optional-dependencies'),
      ...pairsAt(manifest, 'dependency-groups'),
    ].flatMap(([, group]) => textsAt(group)),
    ...[poetry, ...pairsAt(poetry, 'group').map(([, group]) => group)]
      .flatMap((group) => pairsAt(group, 'dependencies'))
      .map(([name]) => name),
  ]
  return {
    name: textAt(manifest, 'project', 'name') ?? textAt(poetry, 'name'),
    needs: requirements.map((line) => ({ name: REQUIREMENT_NAME.exec(line)?.[1] ?? line })),
  }
}
