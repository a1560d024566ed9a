import { fileURLToPath } from 'node:url'
import { defineConfig, type Plugin } from 'vite'

// The fold is synchronous and cannot `import()`. But a module that is required runs at its first
// use, so an EOS turn does not wait for the AG-UI schemas to be built.
const lazyAgUiSchemas: Plugin = {
  name: 'lazy-ag-ui-schemas',
  load: {
    filter: { id: /ag-ui\/sdk-schemas\.ts$/ },
    handler() {
      const path = fileURLToPath(import.meta.resolve('@ag-ui/core/schemas'))
      return `export const sdkSchemas = () => require(${JSON.stringify(path)})`
    },
  },
}

// Everything is bundled, so the installed command and the packed app need no node_modules.
export default defineConfig({
  plugins: [lazyAgUiSchemas],
  ssr: { noExternal: true },
  build: {
    ssr: true,
    target: 'node20',
    outDir: 'dist/node',
    license: { fileName: 'THIRD-PARTY-NOTICES.md' },
    rolldownOptions: {
      input: { turnscope: 'electron/cli/main.ts', shell: 'electron/shell/main.ts' },
      external: ['electron'],
      // Flat, so that `../../dist` is the same folder from the source and from any chunk.
      output: { chunkFileNames: '[name]-[hash].js' },
    },
  },
})
