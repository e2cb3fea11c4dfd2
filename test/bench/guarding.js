import { keyOf, projectOfCode } from './generate.js'

const FILE = `packages/${keyOf(20)}/src/part0.js`

/** As Claude Code's settings call it, with the shell and the launcher. */
const hook = (event) =>
  `.concorde/bin/concorde guard --agent claude --event ${event} < ../edit.json`

export const BEFORE_EDIT = ['sh', '-c', hook('before-edit')]

/** It fails unless the import is reported. */
export const AFTER_IMPORT = ['sh', '-c', `${hook('after-edit')} | grep -q undeclared-import`]
export const AFTER_EDIT = ['sh', '-c', hook('after-edit')]

const edit = (version) =>
  `sh -c 'cp ../plain.js ${FILE}; ${hook('before-edit')}; cp ../${version}.js ${FILE}'`

export const EDIT_BODY = edit('longer')
export const ADD_IMPORT = edit('importing')

/** A project with a focus on one Module, in which a session has started. */
export function projectOfFocus(owner, size) {
  const project = projectOfCode(owner, size)
  const plain = project.read(FILE)
  project.write({
    '../plain.js': plain,
    '../longer.js': `${plain}\nexport const added = 1\n`,
    '../importing.js': `import '../../${keyOf(21)}/src/part0.js'\n${plain}`,
    '../edit.json': { session_id: 'timed', cwd: project.root, tool_input: { file_path: FILE } },
  })
  project.concorde(['focus', FILE])
  project.run(['sh', '-c', `sleep 0.1; ${hook('start')}`])
  return project
}
