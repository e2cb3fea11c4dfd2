import { dispatch } from '../lib/cli/dispatch.ts'

/** For the executables that only name a command of their part's bundle. */
export { loadBundle } from '../lib/cli/bundle.ts'
export { loadCommand } from '../lib/cli/load.ts'

export default { main: dispatch }
