/** What the name and the text of a Git-ignored file say about it. When in doubt, a file does not count as generated code. */
import { nameOf } from '../../base/files/paths.ts'

const CODE =
  /\.(?:pyi?|[cm]?[jt]s|[jt]sx|go|rs|java|kt|scala|cs|swift|dart|rb|php|exs?|h|hpp|c|cc|cpp)$/

/** `.node`, or a `.so` with Python's tag. Any other library is a build's output. */
const EXTENSION = /\.(?:node|(?:cpython|pypy|abi3)[\w-]*\.so)$/
const VERSION_FILE = /^(?:_version|__version__|_scm_version)\.pyi?$/
const PROTOCOL_BUFFERS = /(?:_pb2?(?:_grpc)?|\.pb(?:\.gw)?)\.(?:d\.)?\w+$/
const GENERATED_NAME = /(?:[._](?:gen|generated)|^generated|\.g|\.freezed)\.(?:d\.)?\w+$/
const GENERATED_FOLDER = /^(?:_*generated_*|gen|codegen)$/i

const GENERATED_COMMENT =
  /^\s*(?:#|\/\/|\/?\*|""").*(?:@generated|\b(?:auto-?|automatically )generated\b|\bgenerated (?:by|automatically|code)\b)/im

const SECRET_NAME = /^\.|secret|credential|(?:^|[._-])(?:env|environments?|local)(?:[._-]|$)/i

/** Usual among the files of a generated client, but not for one that is ignored on its own. */
const SETTINGS_NAME = /password|(?:^|[._-])(?:private|keys?|settings|config|exports)(?:[._-]|$)/i

const SECRET_TEXT = [
  /-----BEGIN [A-Z ]*PRIVATE KEY/,
  /:\/\/[^\s/:@]{1,100}:[^\s/@]{1,200}@/,
  // The digit tells a value from a field's name, as in `password: 'password'`.
  /(?:secret|passw(?:or)?d|token|key)\w{0,30}["']?\s{0,9}(?::\s?\w{1,20}\s?)?:?[:=]\s{0,9}["'`](?=[^"'`\s]{0,200}\d)[^"'`\s]{7}/i,
]

/** A file that is loaded in place of its source, when both lie in one folder. */
const COMPILED_FROM: [output: RegExp, sources: string[]][] = [
  [/\.[\w-]+\.so$/, ['.py']],
  [/\.(?:[cm]?js|d\.[cm]?ts)$/, ['.ts', '.tsx', '.mts', '.cts', '.jsx', '.coffee', '.vue']],
]

const NATIVE_SOURCE = /\.(?:c|cc|cpp|cxx|h|hpp|pyx|pxd|pxi|rs|f90|zig)$/
const SCHEMA_SOURCE = /\.(?:proto|graphqls?|gql|prisma|thrift|avsc|fbs)$|(?:openapi|swagger)[^/]*$/i

export function isCode(path: string): boolean {
  return CODE.test(path)
}

export function isCompiledExtension(path: string): boolean {
  return EXTENSION.test(path)
}

export function hasGeneratedName(path: string): boolean {
  const name = nameOf(path)
  return [EXTENSION, VERSION_FILE, PROTOCOL_BUFFERS, GENERATED_NAME].some((it) => it.test(name))
}

export function isGeneratedFolder(path: string): boolean {
  return GENERATED_FOLDER.test(nameOf(path))
}

export function saysGenerated(text: string): boolean {
  return GENERATED_COMMENT.test(text.slice(0, 1000))
}

export function hasSecretName(path: string): boolean {
  return SECRET_NAME.test(nameOf(path))
}

export function hasPrivateName(path: string): boolean {
  return hasSecretName(path) || SETTINGS_NAME.test(nameOf(path))
}

export function holdsSecret(text: string): boolean {
  return SECRET_TEXT.some((pattern) => pattern.test(text))
}

/** The files beside `path` that it would be loaded instead of. */
export function shadowedBy(path: string): string[] {
  const [output, sources = []] = COMPILED_FROM.find(([pattern]) => pattern.test(path)) ?? []
  return sources.map((ending) => path.replace(output as RegExp, ending))
}

/** Matches the files whose change would make `path` out of date. */
export function sourcesOf(path: string): RegExp | undefined {
  if (VERSION_FILE.test(nameOf(path))) return undefined
  if (EXTENSION.test(path)) return NATIVE_SOURCE
  return PROTOCOL_BUFFERS.test(path) ? /\.proto$/ : SCHEMA_SOURCE
}
