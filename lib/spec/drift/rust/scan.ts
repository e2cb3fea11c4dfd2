import type { Code } from '../../tests/code/code.ts'
import { hasTestAttribute, isCompiled, tokenizeRust } from '../../tests/languages/rust/items.ts'
import { type Attributes, readAttributes } from './attributes.ts'
import { type Include, readInclude } from './includes.ts'
import { isName, nameAt, readPath, readUseTree } from './paths.ts'

export interface RustScan {
  /** The file's own module, and then each inline one. */
  scopes: Scope[]
  references: Reference[]
  includes: (Include & Position)[]
}

export interface Scope {
  modules: ModuleDeclaration[]
  aliases: Alias[]
  /** Types and traits, which can start a path. */
  types: string[]
  /** Functions and constants, which cannot. */
  values: string[]
  macros: string[]
  /** A macro may declare further names. */
  isOpen?: boolean
  isTestOnly?: boolean
}

export interface Position {
  /** The index of the scope that it is in. */
  scope: number
  line: number
  column: number
  isTestOnly?: boolean
}

export interface ModuleDeclaration extends Position {
  name: string
  /** For an inline module, the index of its scope. */
  body?: number
  /** What `#[path]` says. Null stands for the usual place. */
  paths: (string | null)[]
  isPublic: boolean
  isMacroUse: boolean
  /** It is in a macro's definition, and so declares a module where the macro is called. */
  isTemplate: boolean
}

/** A name that `use` or `extern crate` brings into a scope. That of a glob is `*`. */
export interface Alias {
  name: string
  path: string[]
  isPublic: boolean
  /** If it is in a block, the first and last line of that. */
  lines?: [number, number]
}

export interface Reference extends Position {
  /** A leading `::` is an empty first name, and `extern crate x` is `extern::x`. */
  path: string[]
  kind: 'use' | 'path' | 'macro'
}

/** The tokens before `end` are in a module, a block, test code, or a macro's definition. */
interface Context {
  end: number
  scope: number
  isTestOnly: boolean
  isTemplate: boolean
  /** The brace of the innermost block that is not a module or a macro's argument. */
  block?: number
}

/** What these macros hold is text, or code for another crate. */
const QUOTING = /^(?:(?:parse_)?quote(?:_spanned)?|stringify)$/
const TYPE = /^(?:struct|enum|union|trait|type)$/
const VALUE = /^(?:fn|const|static|mut|ref)$/
const ENDS_WITH_BLOCK =
  /^(?:mod|fn|impl|struct|enum|union|trait|macro_rules|extern|if|for|while|loop|match)$/

/** Finds the modules, names and paths of a Rust file, also inside macro calls, but not in strings or comments. */
export function scanRust(text: string): RustScan {
  const { code } = tokenizeRust(text)
  return new Scanner(code).scan()
}

class Scanner {
  readonly #code: Code
  readonly #scan: RustScan = { scopes: [createScope()], references: [], includes: [] }
  readonly #seen = new Set<string>()
  readonly #outer: Context[] = []
  #context: Context
  /** The last attributes, and the token after them and after `pub`. */
  #attributes: (Attributes & { item: number }) | undefined

  constructor(code: Code) {
    this.#code = code
    this.#context = { end: code.length, scope: 0, isTestOnly: false, isTemplate: false }
  }

  scan(): RustScan {
    for (let at = 0; at < this.#code.length; ) {
      while (at >= this.#context.end) this.#context = this.#outer.pop() as Context
      at = Math.max(at + 1, this.#read(at) ?? 0)
    }
    return this.#scan
  }

  /** Returns the next token to read, if it skips some. */
  #read(at: number): number | undefined {
    const code = this.#code
    const [word, next] = [code.word(at), code.word(at + 1)]
    if (word === '#') return this.#readAttributes(at)
    if (word === '{') return this.#enterBlock(at)
    if (word === 'pub') return this.#skipVisibility(at)
    if (word === 'use' && next !== '<') return this.#readUse(at)
    if (word === 'extern' && next === 'crate') return this.#readExternCrate(at)
    if (word === 'mod' && isName(code, at + 1)) return this.#readModule(at)
    if (word === 'macro_rules' && next === '!') return this.#readMacroDefinition(at)
    if (word === '::' || next === '::') {
      const { path, end } = readPath(code, at)
      if (path.length > 1) this.#addReference(at, path, 'path')
      return code.word(end) === '!' ? this.#readMacroCall(end - 1, false) : end
    }
    if (next === '!') return this.#readMacroCall(at, true)
    if (this.#context.block !== undefined || !isName(code, at + 1)) return undefined
    if (TYPE.test(word)) this.#scope.types.push(nameAt(code, at + 1))
    else if (VALUE.test(word)) this.#scope.values.push(nameAt(code, at + 1))
    return undefined
  }

  get #scope(): Scope {
    return this.#scan.scopes[this.#context.scope] as Scope
  }

  #enter(changes: Partial<Context> & { end: number }): void {
    this.#outer.push(this.#context)
    this.#context = { ...this.#context, ...changes, end: Math.min(changes.end, this.#context.end) }
  }

  /** The braces of `cfg_if! { if … { … } }` and the like hold items, and are no block. */
  #enterBlock(at: number): undefined {
    const code = this.#code
    const holdsItems = /^(?:!|\]|else|=>|extern|"C"|"system"|"C-unwind")$/.test(code.word(at - 1))
    const isArray = code.word(at - 1) === ']' && code.word(code.before(at) - 1) !== '#'
    if (holdsItems && !isArray && this.#context.block === undefined) return
    this.#enter({ end: code.after(at), block: at })
  }

  /** The paths inside attributes are read afterwards, like any other. */
  #readAttributes(at: number): undefined {
    const code = this.#code
    if (at < (this.#attributes?.item ?? 0)) return
    const attributes = readAttributes(code, at)
    if (!attributes) return
    const { ranges, end, isInner } = attributes
    const item = this.#skipVisibility(end) ?? end
    this.#attributes = { ...attributes, item: isInner ? end : item }
    if (attributes.mayDeclare && this.#context.block === undefined) this.#scope.isOpen = true

    if (this.#context.isTestOnly) return
    const isTest =
      isCompiled(code, ranges, false) === false && isCompiled(code, ranges, true) !== false
    if (!isTest && !hasTestAttribute(code, { attributes: ranges })) return
    if (isInner && this.#context.block === undefined) this.#scope.isTestOnly = true
    this.#enter({ end: isInner ? this.#context.end : this.#endOfItem(item), isTestOnly: true })
  }

  /** An attribute may also stand before a field, an arm of a `match`, or a statement. */
  #endOfItem(start: number): number {
    const code = this.#code
    let [needsBlock, hasValue] = [false, false]
    for (let at = start; at < code.length; at = code.after(at)) {
      const word = code.word(at)
      needsBlock ||= !hasValue && ENDS_WITH_BLOCK.test(word)
      hasValue ||= !needsBlock && (word === '=' || word === 'use')
      if (word === ';' || /^[)\]}]$/.test(word) || (word === ',' && !needsBlock)) return at + 1
      if (word === '{' && !hasValue) return code.after(at)
    }
    return code.length
  }

  #skipVisibility(at: number): number | undefined {
    const code = this.#code
    if (code.word(at) !== 'pub') return undefined
    const isLimited =
      code.word(at + 1) === '(' && /^(?:crate|super|self|in)$/.test(code.word(at + 2))
    const isTuple = code.word(at + 3) === '::'
    return isLimited && !isTuple ? code.after(at + 1) : at + 1
  }

  #isPublic(keyword: number): boolean {
    const before = this.#code.before(keyword)
    return this.#code.word(this.#code.word(before) === '(' ? before - 1 : before) === 'pub'
  }

  #readUse(keyword: number): number {
    const { leaves, end } = readUseTree(this.#code, keyword + 1)
    for (const { name, path, at } of leaves) this.#addAlias(keyword, at, name, path)
    return end
  }

  #readExternCrate(keyword: number): number {
    const code = this.#code
    const name = code.word(keyword + 2)
    const alias = code.word(keyword + 3) === 'as' ? code.word(keyword + 4) : name
    this.#addAlias(keyword, keyword + 2, alias, name === 'self' ? ['crate'] : ['extern', name])
    return keyword + 3
  }

  #addAlias(keyword: number, at: number, name: string, path: string[]): void {
    const code = this.#code
    const { block } = this.#context
    const lineOf = (token: number) => code.lineAt(code.startOf(token))
    const alias: Alias = { name, path, isPublic: this.#isPublic(keyword) }
    if (block !== undefined) alias.lines = [lineOf(block), lineOf(code.after(block) - 1)]
    // A macro's variable makes the path, and perhaps the name, unknown.
    if (path.some((each) => each.startsWith('$'))) this.#scope.isOpen = true
    else {
      this.#scope.aliases.push(alias)
      this.#addReference(at, path, 'use')
    }
  }

  #readModule(keyword: number): number | undefined {
    const code = this.#code
    const [name, opening] = [nameAt(code, keyword + 1), keyword + 2]
    const isInline = code.word(opening) === '{'
    if (name.startsWith('$') || (!isInline && code.word(opening) !== ';')) return opening
    const attributes = this.#attributes?.item === keyword ? this.#attributes : undefined
    const body = isInline ? this.#scan.scopes.push(createScope()) - 1 : undefined
    this.#scope.modules.push({
      ...this.#positionOf(keyword),
      name,
      ...(body !== undefined && { body }),
      paths: attributes?.paths ?? [null],
      isPublic: this.#isPublic(keyword),
      isMacroUse: attributes?.isMacroUse ?? false,
      isTemplate: this.#context.isTemplate,
    })
    if (body !== undefined) this.#enter({ end: code.after(opening), scope: body, block: undefined })
    return opening + 1
  }

  #readMacroDefinition(keyword: number): number {
    const end = this.#code.after(keyword + 3)
    this.#scope.macros.push(nameAt(this.#code, keyword + 2))
    this.#enter({ end, isTemplate: true, block: keyword + 3 })
    return keyword + 4
  }

  #readMacroCall(name: number, isBare: boolean): number | undefined {
    const code = this.#code
    const [word, opening] = [nameAt(code, name), name + 2]
    if (!isName(code, name) || !/^[([{]$/.test(code.word(opening))) return name + 1
    if (QUOTING.test(word)) return code.after(opening)
    if (this.#context.block === undefined) this.#scope.isOpen = true
    const include = readInclude(code, name)
    if (include) this.#scan.includes.push({ ...include, ...this.#positionOf(name) })
    else if (isBare) this.#addReference(name, [word], 'macro')
    return opening
  }

  #addReference(at: number, path: string[], kind: Reference['kind']): void {
    const { scope, isTestOnly, isTemplate, block } = this.#context
    // A macro's own paths are looked up where it is called, so they can be wrong here and yet be right.
    const reference = { path, kind: isTemplate && kind === 'use' ? 'path' : kind } as const
    const hasLocalAlias = block !== undefined && this.#scope.aliases.at(-1)?.lines !== undefined
    const key = `${scope} ${isTestOnly} ${hasLocalAlias && block} ${path.join(':')}`
    if (kind !== 'use' && this.#seen.has(key)) return
    this.#seen.add(key)
    this.#scan.references.push({ ...reference, ...this.#positionOf(at) })
  }

  #positionOf(at: number): Position {
    const { scope, isTestOnly } = this.#context
    const line = this.#code.lineAt(this.#code.startOf(at))
    return { scope, line, column: this.#code.columnOf(at), ...(isTestOnly && { isTestOnly }) }
  }
}

function createScope(): Scope {
  return { modules: [], aliases: [], types: [], values: [], macros: [] }
}
