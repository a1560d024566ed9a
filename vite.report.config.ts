import { createHash } from 'node:crypto'
import react from '@vitejs/plugin-react'
import { defineConfig, type Plugin } from 'vite'

const NOTICES = 'THIRD-PARTY-NOTICES.md'

/**
 * The page may run its own script and nothing else, and may load nothing. Its only text comes
 * before all that is long, so that a file which was cut short anywhere still explains itself.
 */
function page(script: string, style: string, notices: string): string {
  const hash = createHash('sha256').update(script).digest('base64')
  const policy = `default-src 'none'; script-src 'sha256-${hash}'; style-src 'unsafe-inline'; font-src data:; img-src data:; base-uri 'none'; form-action 'none'`
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="no-referrer">
<title>Turnscope report</title>
<link rel="icon" href="data:,">
</head>
<body>
<div id="root"><p style="margin: 2em; font: 15px/1.6 system-ui">Opening the Turnscope report…<br>If this text stays, the file is incomplete. Ask for a new copy.</p></div>
<noscript>This report needs JavaScript. It makes no connection.</noscript>
<style>${style}</style>
<pre id="third-party-notices" hidden>${notices.replaceAll('&', '&amp;').replaceAll('<', '&lt;')}</pre>
<script type="module">${script}</script>
</body>
</html>
`
}

function onePage(): Plugin {
  return {
    name: 'one-page',
    enforce: 'post',
    generateBundle: {
      // After Vite has collected the notices.
      order: 'post',
      handler(_options, bundle) {
        let script = ''
        let style = ''
        let notices = ''
        for (const [name, file] of Object.entries(bundle)) {
          if (file.type === 'chunk') script += file.code
          else if (name.endsWith('.css')) style += file.source
          else if (name === NOTICES) notices += file.source
          else this.error(`${name} cannot be made part of the report's page.`)
          delete bundle[name]
        }
        // Inside a script, the HTML parser still acts on these two.
        script = script.replace(/<(?=\/script|!--)/gi, '\\x3C')
        this.emitFile({
          type: 'asset',
          fileName: 'report.html',
          source: page(script, style, notices),
        })
      },
    },
  }
}

export default defineConfig({
  plugins: [react(), onePage()],
  publicDir: false,
  build: {
    outDir: 'dist/report',
    license: { fileName: NOTICES },
    assetsInlineLimit: () => true,
    cssCodeSplit: false,
    modulePreload: false,
    chunkSizeWarningLimit: 2000,
    rolldownOptions: { input: 'renderer/report/main.tsx', output: { codeSplitting: false } },
  },
})
