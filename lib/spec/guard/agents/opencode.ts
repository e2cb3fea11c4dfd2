import { type Adapter, textIn } from './call.ts'

/** The other side is share/opencode-plugin.js. */
export const opencode: Adapter = {
  read: (payload) => ({
    session: textIn(payload.sessionID) ?? '',
    cwd: textIn(payload.cwd) ?? '.',
    input: payload.args,
  }),
  write: (answer) => [answer],
}
