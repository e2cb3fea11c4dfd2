import type { Routing } from '../routing/routing.ts'
import { matchNames, selectVariables } from '../routing/variables.ts'
import { askCloudProgram, type Credentials } from './sources.ts'

const PRINCIPAL = matchNames('AZURE_(TENANT_ID|CLIENT_ID|CLIENT_SECRET|AUTHORITY_HOST)')

/** A Microsoft Entra login: a service principal's secret, or else that of the Azure CLI. */
export async function readAzureLogin({ env }: Routing): Promise<Credentials> {
  if (env.AZURE_TENANT_ID && env.AZURE_CLIENT_ID && env.AZURE_CLIENT_SECRET) {
    const authority = env.AZURE_AUTHORITY_HOST ?? 'login.microsoftonline.com'
    return {
      env: selectVariables(env, PRINCIPAL),
      hosts: [authority.replace(/^https:\/\//, '')],
      remedy: 'Give AZURE_CLIENT_ID and AZURE_CLIENT_SECRET valid values.',
    }
  }
  const remedy = 'Log in with: az login. Or set ANTHROPIC_FOUNDRY_API_KEY.'
  const argv = [
    ...['az', 'account', 'get-access-token', '--resource', 'https://cognitiveservices.azure.com'],
    ...['--query', 'accessToken', '--output', 'tsv'],
  ]
  const token = await askCloudProgram(argv, env, remedy)
  return { env: { ANTHROPIC_FOUNDRY_AUTH_TOKEN: token }, remedy }
}
