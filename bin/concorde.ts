import { dispatch } from '../lib/cli/dispatch.ts'

/** For the executables that only name a command of their part's bundle. */
export { loadCommand } from '../lib/cli/load.ts'

export default { main: dispatch }
