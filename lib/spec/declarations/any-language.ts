import { parseCommentMark } from './comment.ts'
import { LONGEST_NAME, type Mark } from './declaration.ts'

/** An empty line, a comment, or an attribute such as `#[test]`, `@Test` or `[Fact]` on its own. */
const NO_CODE = /^(?:$|\/[/*]|\*|#|--|\[.*\]$|@[\w.]+(?:\(.*\))?$)/

/** Patterns that find a test's name in its first line, the most reliable first. */
const NAMES = [
  // func TestTotal(, fn total(, def test_total, fun `adds up`(
  /\b(?:func|fn|fun|def|function|sub|class)\s+(?:\([^()]*\)\s*)?(?:`([^`]+)`|(\w+))/,
  // TEST(Billing, Total)
  /^[A-Z_]+\((\w+,\s*\w+)\)/,
  // it "adds up" do, t.Run("adds up", …
  /^[@\w.]+[\s(]+(?:"([^"]+)"|'([^']+)')/,
  // public void total(), test_total() {
  /\b(\w+)\s*\([^()]*\)[^()]*$/,
]

/** Finds the `verifies` comments in a language that we do not parse. Each applies to the next line of code. */
export function findLineMarks(text: string): Mark[] {
  const marks: Mark[] = []
  let waiting: Mark[] = []
  for (const [index, line] of text.split('\n').entries()) {
    const mark = parseCommentMark(line, index + 1)
    if (mark) waiting.push(mark)
    if (waiting.length === 0 || NO_CODE.test(line.trim())) continue
    const name = nameIn(line.trim().slice(0, LONGEST_NAME))
    for (const each of waiting) marks.push({ ...each, name })
    waiting = []
  }
  return marks.concat(waiting)
}

function nameIn(code: string): string {
  return NAMES.flatMap((pattern) => pattern.exec(code)?.slice(1) ?? []).find(Boolean) ?? code
}
