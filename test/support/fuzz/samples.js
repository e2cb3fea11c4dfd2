/** A valid text for each parser, with as many of its constructs as fit in a few lines. */
import { reportIssue } from '../issues.js'
import { projectWith } from '../project.js'

const FENCE = '```'
const pretty = (value) => `${JSON.stringify(value, null, 2)}\n`
const lines = (...events) => events.map((event) => `${JSON.stringify(event)}\n`).join('')

export const D2 = `# The parts
a: Module a {
  "Code" -> b.c: "calls; twice"
}
a -> b -> 'c d'; e
`

export const PROMISES = `---
title: Promises
---

# Promises {#top}

<a id="x"></a>See the [Term x](../glossary.json#concept.x), \`code\` and *e.g.* [this][ref]. <!-- note -->

### req.a.one — One thing

The Module SHALL do one thing.

### scenario.a.one — It works

- GIVEN a thing
- WHEN it runs
- THEN it ends

> | A | B |
> | - | - |

[ref]: module.md#uses-b "Title"
`

export const ENTRY = `${FENCE}d2\nModule a -> Module b\n${FENCE}\n`

export const CONTRACT = `# Contract

${FENCE}concorde-contract
${pretty({
  id: 'contract.a.sum',
  version: 1,
  schema: {
    type: 'object',
    properties: { n: { $ref: '#/$defs/n' } },
    $defs: { n: { type: 'string', pattern: '^a+$' } },
  },
  semantics: 'A sum.',
  example: { n: 'a' },
})}${FENCE}
`

export const HTML = `---
a: b
---

# Title {#top}

<details open><summary title='a b'>More</summary>
<div id=x><img src="a.png" alt="A &amp; B"/><br></div>
</details>

<task>
A <a href="b.md?c#d">link</a>, <kbd>K</kbd>, \`<b>\` and https://example.invalid <!-- gone -->

## Title

<script>alert(1)</script>
`

export const JAVASCRIPT = `#!/usr/bin/env node
/// <reference path="./types.d.ts" />
import a, { b as c } from './a.js'
export * from "b"
/* no */ const d = require(\`c\${/x[/]/.test(e)}\`), f = <T a="b">{import('./f')}</T>
// verifies: scenario.a.one, scenario.a.two
test.each<Row>([1])('adds ' + 1, () => it("it's", g))
`

export const PYTHON = `"""Doc."""
import a.b as c, d
from ..e import (f,
    g)
try: import h; i = import_module('.j', __package__)
class TestSum:
    # verifies: scenario.a.one
    @m.verifies("scenario.a.two", r'scenario.a.three')
    async def test_adds(self, k=[1]): \\
        pass
    def test_other(self): pass
`

export const GO = `package a

// verifies: scenario.a.one
@Test(x)
[Fact]
func (s *Suite) TestAdds(t *testing.T) {}
# verifies: scenario.a.two
it "adds up" do
func TestOther() {}
`

export const SOURCES = {
  'a/a.go': `package a\nimport (\n\t"fmt" // b\n\tc \`a.invalid/b/a\`\n)\n//go:embed *.go\nvar d, e = c.F(1)\nfunc (g G) h(i *int) { switch j := i { case k, l: } }\n`,
  'src/lib.rs': `#![cfg(a)]\n#[path = "lib.rs"] pub(crate) mod a;\nuse a::{self, b::*, c as d};\n#[cfg(test)] mod e { use super::*; fn f() { ::g::h!(include!(concat!("a", r#"b"#))) } }\nmacro_rules! i { () => { $crate::j } }\n`,
  'src/main/java/a/B.java': `package a;\nimport static a.B.c;\nimport d.e.*;\n@F enum B { G, H; record I() {} J k = new a.b.L("""\nm""", '\\u0061'); }\n`,
}

export const JSON_TEXT = pretty({ a: [1, -2.5e3, true, null], 'b:': { c: 'd:"\\\u00e9' } })

export const MANIFESTS = {
  'package.json': pretty({
    name: '@a/b',
    workspaces: ['packages/*', '!packages/{c,d}/**'],
    scripts: { test: 'tap' },
    dependencies: { c: 'workspace:c@*', d: 'file:../d', e: 'npm:f' },
  }),
  'pnpm-workspace.yaml': 'packages:\n  - "packages/*"\n  - "!**/test/**"\n',
  'Cargo.toml': `[package]\nname = "a"\n[workspace]\nmembers = ["packages/*"]\nexclude = ["b"]\n[dependencies]\nc = { path = "../c" }\nd.workspace = true\n`,
  'pyproject.toml': `[project]\nname = "a_b"\ndependencies = ["c>=1"]\n[tool.uv.workspace]\nmembers = ["packages/*"]\n[tool.pytest]\n`,
  'pom.xml': `<project><artifactId>a</artifactId><parent><artifactId>a</artifactId></parent><modules><module>packages/b</module></modules><dependencies><dependency><groupId>\${g}</groupId><artifactId>a</artifactId></dependency></dependencies></project>`,
  'settings.gradle': `include 'packages:a', ":b" /* c */\nproject(':b').projectDir = file('c') // d\n`,
  'build.gradle': `dependencies { api project(path: ':b'); api(projects.packages.a) }\n`,
  'go.mod':
    'module "a.invalid/b" // c\n\nrequire d/e v1.0.0\nrequire (\n\tf/g v2.0.0 // indirect\n\th v1\n)\n',
}

export const COMMAND_OUTPUT = `Working {hard}\n${pretty({ status: 'ok', summary: 'Done.', proposed_deletions: ['src/a'], output: { a: 1 } })}`

export const CLAUDE_OUTPUT = lines(
  { type: 'system', subtype: 'init', sandbox_enabled: true },
  { type: 'assistant', message: { id: 'a', model: 'b' } },
  { type: 'assistant', message: { id: 'c', model: 'b', usage: { input_tokens: 1 } } },
  {
    type: 'result',
    subtype: 'x',
    is_error: true,
    terminal_reason: 'api_error',
    api_error_status: 529,
    result: 'Busy',
    errors: ['a'],
    usage: { output_tokens: 1 },
  },
)

export const PI_OUTPUT = lines(
  { type: 'message_end', message: { role: 'user' } },
  {
    type: 'message_end',
    message: {
      role: 'assistant',
      stopReason: 'error',
      errorMessage: 'HTTP 429 {"code": 429}',
      usage: { input: 1, cost: { total: 1 } },
    },
  },
  { type: 'tool_execution_end', toolName: 'concorde_result', isError: false, result: {} },
  { type: 'agent_end' },
)

export const SETTINGS = pretty({
  mcpServers: { mine: { command: 'a' } },
  hooks: { SessionStart: [{ hooks: [{ command: 'b' }] }] },
})

export function sampleProject(t) {
  const project = projectWith(t, {
    modules: {
      a: {
        binds: ['src/a/'],
        uses: ['b'],
        text: ENTRY,
        documents: { promises: PROMISES, contract: CONTRACT },
      },
      b: { binds: ['src/b/'] },
    },
    concepts: { x: 'a' },
    files: {
      'src/a/a.ts': "import '@b/b'\nimport 'b/b'\nimport '#own'\n",
      'src/a/tsconfig.json':
        '{ // A comment\n"extends": "./base", "compilerOptions": {"baseUrl": ".", "paths": {"@b/*": ["../b/*"]},},\n"include": ["**/*"], "references": [{"path": "../b"}]}\n',
      'src/b/package.json': { name: 'b', main: 'b.js', exports: { './*': { import: './*.js' } } },
      'src/b/b.js': '',
      '.concorde/checks/module.a.json': {
        checks: [{ id: 'test', argv: ['true', '{tests}'], timeout_seconds: 9, scratch: ['out'] }],
      },
    },
  })
  reportIssue(project, 'fuzzed', { evidence: [{ path: 'src/a/a.ts', description: 'Here.' }] })
  return project
}
