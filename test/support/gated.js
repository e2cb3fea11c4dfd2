import { checksFile } from './checks.js'
import { projectWith } from './project.js'

export const PROMISES = 'specs/payments/promises.md'
export const ENTRY = 'specs/payments/module.md.json'

export const requirement = (name, words = 'do it') =>
  `\n## req.payments.${name} — ${name}\n\nThe Module SHALL ${words}.\n`

/** `checkout` relies on one promise of `payments`, and `ledger` stands apart. The branch `work` is checked out. */
export function gatedProject(t) {
  const project = projectWith(t, {
    modules: {
      shop: { contains: ['payments', 'checkout', 'ledger'], binds: ['lock.txt'] },
      payments: {
        binds: ['src/payments/'],
        documents: { promises: `# Promises\n${requirement('limit')}${requirement('refund')}` },
      },
      checkout: {
        binds: ['src/checkout/'],
        uses: [{ target: 'payments', relies_on: ['req.payments.limit'] }],
      },
      ledger: { binds: ['src/ledger/'] },
    },
    files: {
      'lock.txt': '',
      'src/payments/pay.js': 'export {}\n',
      'src/checkout/buy.js': "import '../payments/pay.js'\n",
      'src/ledger/book.js': 'export {}\n',
      ...checksFile({ payments: '! grep bad src/payments/pay.js' }, 'payments'),
      ...checksFile({ checkout: 'true' }, 'checkout'),
      ...checksFile({ ledger: { sh: 'true', inputs: ['lock.txt'] } }, 'ledger'),
    },
  })
  project.git('update-ref', 'refs/remotes/origin/main', 'HEAD')
  project.git('switch', '--create', 'work')
  t.afterEach(() => {
    project.git('reset', '--hard', 'main')
    project.git('clean', '-fd')
  })
  return project
}

/** Edits the metadata of `payments`, and has the registry follow. */
export function redeclare(project, change) {
  project.editJson(ENTRY, change).concorde(['registry', '--write'])
  return project
}
