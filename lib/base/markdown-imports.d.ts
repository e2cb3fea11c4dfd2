/** The build turns an imported Markdown file, such as a prompt, into its text. */
declare module '*.md' {
  const text: string
  export default text
}
