/** Every test imports tap from here, so that all of them get the same assertions. */
export { default } from 'tap'
