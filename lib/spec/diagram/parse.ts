import { Scanner, UnsupportedD2Error } from './scanner.ts'

export interface Shape {
  key: string
  /** Its label, or else its key. */
  name: string
  /** The line that gives it that name. */
  line: number
  parent: Shape | undefined
}

export interface Edge {
  from: Shape
  to: Shape
  /** Empty for a bare edge. */
  label: string
  line: number
}

export interface Diagram {
  /** A nested shape comes after its parent. */
  shapes: Shape[]
  edges: Edge[]
}

/** Parses the subset of D2 that a checked diagram may use, and throws `UnsupportedD2Error` at anything else. */
export function parseDiagram(source: string, firstLine: number): Diagram {
  return new Parser(new Scanner(source, firstLine)).parse()
}

class Parser {
  readonly #scanner: Scanner
  readonly #diagram: Diagram = { shapes: [], edges: [] }
  /** The shapes whose braces are open. A list and not recursion, so that any depth is safe. */
  readonly #open: { shape: Shape; line: number }[] = []
  readonly #children = new Map<Shape | undefined, Map<string, Shape>>()

  constructor(scanner: Scanner) {
    this.#scanner = scanner
  }

  parse(): Diagram {
    const scanner = this.#scanner
    while (!scanner.isAtEnd) {
      if (scanner.consume('\n') || scanner.consume(';')) continue
      if (this.#open.length > 0 && scanner.consume('}')) this.#open.pop()
      else this.#parseStatement()
    }
    const unclosed = this.#open.at(-1)
    if (unclosed)
      throw new UnsupportedD2Error(unclosed.line, 'expected a } for this {, but found none')
    return this.#diagram
  }

  #parseStatement(): void {
    const scanner = this.#scanner
    const { line } = scanner
    const shape = this.#parseShape()
    const targets: Shape[] = []
    while (scanner.consume('->')) targets.push(this.#parseShape())
    const label = scanner.consume(':') ? scanner.readLabel() : ''

    for (const [index, to] of targets.entries()) {
      this.#diagram.edges.push({ from: targets[index - 1] ?? shape, to, label, line })
    }
    if (targets.length === 0 && label !== '') Object.assign(shape, { name: label, line })

    if (scanner.consume('{')) {
      if (targets.length > 0) throw scanner.unsupported('a block on an edge')
      this.#open.push({ shape, line })
    } else if (!scanner.isAtEnd && !['\n', ';', '}'].some((mark) => scanner.isAt(mark))) {
      throw scanner.unexpected('->, a label or the end of the line')
    }
  }

  /** As in D2, a key is looked up only within the open braces, and a new key creates a shape. */
  #parseShape(): Shape {
    let shape = this.#parseChild(this.#open.at(-1)?.shape)
    while (this.#scanner.consume('.')) shape = this.#parseChild(shape)
    return shape
  }

  #parseChild(parent: Shape | undefined): Shape {
    const name = this.#scanner.readKey()
    const siblings = this.#children.get(parent) ?? new Map<string, Shape>()
    const known = siblings.get(name.toLowerCase())
    if (known) return known
    const shape = { key: name, name, line: this.#scanner.line, parent }
    this.#children.set(parent, siblings.set(name.toLowerCase(), shape))
    this.#diagram.shapes.push(shape)
    return shape
  }
}
