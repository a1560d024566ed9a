import react from '@vitejs/plugin-react'
import { defineConfig } from 'vite'

export default defineConfig({
  root: 'renderer',
  plugins: [react()],
  build: {
    license: { fileName: 'THIRD-PARTY-NOTICES.md' },
    outDir: '../dist/renderer',
    emptyOutDir: true,
    chunkSizeWarningLimit: 2000,
    // V8 optimises code that reads a `const` much better than code that reads a `var`.
    rolldownOptions: { output: { topLevelVar: false } },
  },
})
