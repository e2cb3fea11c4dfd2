import { type Code, contentOf, type Range } from '../../tests/code/code.ts'

/** A run of `#[…]`, or of `#![…]`. */
export interface Attributes {
  /** What is inside each. */
  ranges: Range[]
  /** The token after the last. */
  end: number
  isInner: boolean
  /** Where a module's file may be. Null stands for the usual place. */
  paths: (string | null)[]
  isMacroUse: boolean
  /** One of them is a macro, which may declare names beside the item. */
  mayDeclare: boolean
}

const BUILT_IN =
  /^(?:cfg|allow|warn|deny|expect|forbid|doc|path|inline|cold|must_use|deprecated|repr|non_exhaustive|macro_use|macro_export|test|ignore|should_panic|track_caller|no_mangle|no_std|feature|rustfmt|clippy)$/
const BUILT_IN_DERIVE =
  /^(?:,|Clone|Copy|Debug|Default|(?:Partial)?(?:Eq|Ord)|Hash|Serialize|Deserialize)$/

export function readAttributes(code: Code, from: number): Attributes | undefined {
  const isInner = code.word(from + 1) === '!'
  const offset = isInner ? 2 : 1
  const ranges: Range[] = []
  let end = from
  while (code.word(end) === '#' && code.word(end + offset) === '[') {
    ranges.push(code.inside(end + offset))
    end = code.after(end + offset)
  }
  if (ranges.length === 0) return undefined

  const conditional = ranges
    .filter((range) => code.word(range.from) === 'cfg_attr')
    .flatMap((range) => code.argumentsAt(range.from + 1).slice(1))
  const all = [...ranges.filter((it) => code.word(it.from) !== 'cfg_attr'), ...conditional]
  const pathsIn = (some: Range[]) =>
    some.flatMap(({ from: at }) =>
      code.word(at) === 'path' && code.isString(at + 2) ? contentOf(code.word(at + 2)) : [],
    )
  const [certain = null] = pathsIn(ranges)
  const isMacro = ({ from: at }: Range) =>
    code.word(at) === 'derive'
      ? !code.words(code.inside(at + 1)).every((word) => BUILT_IN_DERIVE.test(word))
      : !BUILT_IN.test(code.word(at))
  return {
    ranges,
    end,
    isInner,
    paths: [...pathsIn(conditional), certain],
    isMacroUse: all.some((range) => code.word(range.from) === 'macro_use'),
    mayDeclare: !isInner && all.some(isMacro),
  }
}
