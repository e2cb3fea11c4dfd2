import { projectWith } from '../../support/project.js'
import { emptyFiles, external, restore } from '../grants.js'

/** Three Modules in a chain of `uses` below a root, put back as committed after each test of `t`. */
export function layeredProject(t) {
  const project = projectWith(t, {
    modules: {
      root: { contains: ['web', 'api', 'db'] },
      web: { binds: ['src/web/'], uses: [{ target: 'api', relies_on: ['concept.x'] }] },
      api: { binds: ['src/api/', 'both.js'], uses: ['db'], documents: { more: 'More.' } },
      db: { binds: ['src/db/', 'both.js'], includes: [external('vendor/')] },
    },
    concepts: { x: 'api' },
    files: emptyFiles(['src/web/a.js', 'src/api/b.js', 'src/db/c.js', 'both.js', 'vendor/d']),
  })
  t.afterEach(() => restore(project))
  return project
}

export const keysOf = (ids) => ids.map((id) => id.slice('module.'.length)).join()
