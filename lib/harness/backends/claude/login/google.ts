import { isObject, jsonOrUndefined } from '../../../../base/json/json.ts'
import type { Routing } from '../routing/routing.ts'
import { resolveUserPath } from '../routing/sources.ts'
import {
  askCloudProgram,
  type Credentials,
  loginMissing,
  readNamedFile,
  readUserFile,
} from './sources.ts'

const VARIABLE = 'GOOGLE_APPLICATION_CREDENTIALS'

/** Such a file is all that Claude Code needs to fetch its own tokens, from these hosts. */
const TOKEN_HOSTS: Record<string, string[]> = {
  authorized_user: ['oauth2.googleapis.com'],
  service_account: ['oauth2.googleapis.com', 'www.googleapis.com'],
}

/** Google's application default credentials. */
export async function readGoogleLogin(routing: Routing): Promise<Credentials> {
  const { env } = routing
  const usual = `${env.CLOUDSDK_CONFIG ?? '~/.config/gcloud'}/application_default_credentials.json`
  const path = resolveUserPath(env[VARIABLE] ?? usual)
  const text = env[VARIABLE] ? readNamedFile(routing, VARIABLE) : readUserFile(path)
  const remedy = env[VARIABLE]
    ? `Put valid credentials in ${path}.`
    : 'Log in with: gcloud auth application-default login.'
  if (text !== undefined) {
    const file = jsonOrUndefined(text)
    if (!isObject(file)) throw loginMissing("Google's credentials are damaged", remedy, { path })
    const hosts = TOKEN_HOSTS[String(file.type)]
    if (hosts) return { env: {}, files: { [VARIABLE]: JSON.stringify(file) }, hosts, remedy }
  }
  // Any other login needs files, programs or a metadata server that the worker does not get.
  const argv = ['gcloud', 'auth', 'application-default', 'print-access-token']
  const token = await askCloudProgram(argv, env, remedy)
  return { env: { CLAUDE_CODE_SKIP_VERTEX_AUTH: '1', ANTHROPIC_AUTH_TOKEN: token }, remedy }
}
