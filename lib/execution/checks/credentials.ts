import { homedir } from 'node:os'
import { delimiter, resolve } from 'node:path'
import { realPathIfPresent } from '../../base/files/files.ts'
import { isWithin } from '../../base/files/paths.ts'
import { inherited } from '../../base/process/environment.ts'

/** Relative to the home folder, unless absolute. Includes sockets through which a program could act as the user. */
const STORES = [
  ...['.ssh', '.gnupg', '.password-store', '.local/share/keyrings', '.netrc', '.vault-token'],
  ...['.git-credentials', '.config/git/credentials', '.config/gh', '.config/glab-cli'],
  ...['.aws', '.azure', '.config/gcloud', '.kube', '.docker', '.terraform.d/credentials.tfrc.json'],
  ...['.npmrc', '.pypirc', '.cargo/credentials', '.cargo/credentials.toml', '.gem/credentials'],
  ...['.claude', '.claude.json', '.pi', '.codex', '.gemini'],
  ...['/etc/shadow', '/etc/ssh', '/etc/ssl/private', '/run/secrets', '/run/user', '/run/dbus'],
  ...['/run/docker.sock', '/run/containerd', '/run/podman'],
]

const VARIABLES_THAT_NAME_STORES = [
  ...['SSH_AUTH_SOCK', 'GNUPGHOME', 'GH_CONFIG_DIR', 'NPM_CONFIG_USERCONFIG'],
  ...[
    'GOOGLE_APPLICATION_CREDENTIALS',
    'AWS_SHARED_CREDENTIALS_FILE',
    'KUBECONFIG',
    'DOCKER_CONFIG',
  ],
  ...['CLAUDE_CONFIG_DIR', 'PI_CODING_AGENT_DIR', 'CODEX_HOME'],
]

/** The real paths of the well-known credential stores that this machine has. */
export function findCredentialStores(): string[] {
  const named = Object.values(inherited(VARIABLES_THAT_NAME_STORES))
    .flatMap((list) => list.split(delimiter))
    .filter(Boolean)
    .map((path) => resolve(path))
  const paths = [...STORES.map((path) => resolve(homedir(), path)), ...named]
  const real = new Set(paths.flatMap((path) => realPathIfPresent(path) ?? []))
  // Pointing a store at /dev/null turns it off, and a check needs that device as it is.
  return [...real].filter((path) => !isWithin(path, '/dev'))
}
