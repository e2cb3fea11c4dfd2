import { dispatch } from '../lib/cli/dispatch.ts'

export default { main: dispatch }
