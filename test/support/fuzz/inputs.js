/** Texts near a valid sample: most keep enough of its shape to get deep into a parser. */
import fc from 'fast-check'

/** Long enough that a quadratic step takes many seconds, where a linear one takes milliseconds. */
const SWOLLEN_LENGTH = 120_000

const ODD = [
  ...' \t\n\r\0"\'`\\/<>[](){}#*_-=:;,.|&!$@%~0a\u00a0\u2028\ufeff\u0301😀',
  ...['\ud800', '\r\n', '\n\n', '```', '<!--', '/*', '"""', '__proto__', 'constructor'],
]
const JSON_VALUES = ['null', 'true', '-1', '1e999', '""', '[]', '{}', '[null]', '"__proto__"']
const JSON_VALUE = /(?<=": ?)(?:"[^"]*"|[\w.-]+|\{[^{}]*\}|\[[^[\]]*\])/g

/** A few small edits, or one value of JSON replaced by another kind of value. */
export function mutations(sample) {
  const edit = fc.record({
    at: placeIn(sample),
    cut: fc.oneof(fc.constant(0), fc.nat(3), fc.nat(40)),
    insert: fc.oneof(fc.constant(''), pieceOf(sample)),
  })
  const edited = fc
    .array(edit, { minLength: 1, maxLength: 4 })
    .map((edits) => edits.reduce(splice, sample))
  const values = [...sample.matchAll(JSON_VALUE)]
  if (values.length === 0) return edited
  const retyped = fc
    .tuple(fc.constantFrom(...values), fc.constantFrom(...JSON_VALUES))
    .map(([{ index, 0: old }, insert]) => splice(sample, { at: index, cut: old.length, insert }))
  return fc.oneof(edited, retyped)
}

/** A piece repeated until the text is long: a long run, or deep nesting that may be closed again. */
export function swellings(sample) {
  const inPlace = fc
    .tuple(placeIn(sample), fc.constantFrom(1, 1, 2, 3, 5, 8, 13, 21, 34))
    .map(([at, length]) => ({ at, piece: sample.slice(at, at + length) }))
  const inserted = fc.record({ at: placeIn(sample), piece: pieceOf(sample) })
  const closing = fc.constantFrom('', '', '', ']', '}', ')')
  return fc
    .tuple(
      fc.oneof(inPlace, inserted),
      closing,
      fc.oneof(fc.constant(''), fc.constantFrom(...ODD)),
      fc.boolean(),
    )
    .map(([{ at, piece }, closer, last, isCut]) => ({
      before: sample.slice(0, at),
      repeated: [piece, closer],
      after: last + (isCut ? '' : sample.slice(at)),
    }))
}

export function swollen({ before, repeated, after }) {
  const times = Math.ceil(SWOLLEN_LENGTH / repeated.join('').length)
  return before + repeated.map((piece) => piece.repeat(times)).join('') + after
}

function placeIn(sample) {
  return fc.noBias(fc.nat(sample.length - 1))
}

function pieceOf(sample) {
  const slice = fc
    .tuple(placeIn(sample), fc.integer({ min: 1, max: 24 }))
    .map(([at, length]) => sample.slice(at, at + length))
  return fc.oneof(fc.constantFrom(...ODD), fc.constantFrom(' ', '\n'), slice)
}

function splice(text, { at, cut, insert }) {
  return text.slice(0, at) + insert + text.slice(at + cut)
}
