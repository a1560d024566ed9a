// Imported as modules, because the build's licence notices miss what a style sheet imports.
import '@fontsource-variable/inter/index.css'
import '@fontsource-variable/jetbrains-mono/index.css'
