/** The build turns an imported prompt or style sheet into its text. */
declare module '*.md' {
  const text: string
  export default text
}

declare module '*.css' {
  const text: string
  export default text
}
