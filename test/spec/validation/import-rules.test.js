import { projectWith } from '../../support/project.js'
import { testRules } from '../../support/rules.js'
import t from '../../support/tap.js'

const A = 'specs/a/module.md.json'
const setting = (fields) => (project) =>
  project.editJson(A, ({ module }) => Object.assign(module, fields))
const ban = (kind, target) => setting({ forbids: [{ kind, target, reason: 'So.' }] })

const project = projectWith(t, {
  modules: { a: { binds: ['.gitignore', './a/'], contains: ['b'] }, b: { binds: ['b/'] } },
  files: { 'a/a.js': '', 'b/b.js': '' },
})

testRules(t, project, [
  {
    rule: 'CONCORDE-IMPORT-001',
    when: 'an exposed path leaves the project',
    fails: setting({ exposes: ['../a.js'] }),
    passes: setting({ exposes: ['./a/a.js'] }),
    at: A,
  },
  {
    rule: 'CONCORDE-IMPORT-002',
    when: 'an exposed folder has no slash',
    fails: setting({ exposes: ['a'] }),
    passes: setting({ exposes: ['./a/', 'b/*.js'] }),
    at: A,
    says: /Write "a\/"/,
  },
  {
    rule: 'CONCORDE-IMPORT-003',
    when: 'a ban names no Module',
    fails: ban('module', 'module.bb'),
    passes: ban('package', 'bb'),
    at: A,
    says: /Did you mean module\.b\?/,
  },
])
