import theme from 'vitepress/theme'
import './reading.css'
import './module.css'

export default theme
