appId: app.turnscope.desktop
productName: Turnscope
artifactName: ${productName}-${version}-${os}-${arch}.${ext}
icon: resources/icon.png
publish: null

directories:
  buildResources: resources
  output: release

# dist/ holds every dependency, so no node_modules is packed or rebuilt.
files:
  - dist/**
  - resources/icon.png
  - scenarios/**
  - "!scenarios/agents/**"
  - "!scenarios/tsconfig.json"
npmRebuild: false

electronFuses:
  runAsNode: false
  enableNodeOptionsEnvironmentVariable: false
  enableNodeCliInspectArguments: false
  enableEmbeddedAsarIntegrityValidation: true
  onlyLoadAppFromAsar: true
  grantFileProtocolExtraPrivileges: false
  # The app sets no cookie, and on macOS encryption asks for the keychain at every unsigned start.
  enableCookieEncryption: false
  # Flipping a fuse breaks the signature that Apple silicon demands.
  resetAdHocDarwinSignature: true

fileAssociations:
  - ext: jsonl
    name: Turnscope.Recording
    description: Turnscope recording
    mimeType: application/jsonl
    role: Viewer
    rank: Alternate

mac:
  category: public.app-category.developer-tools
  target:
    - target: dmg
      arch: [arm64, x64]
  extendInfo:
    NSLocalNetworkUsageDescription: Turnscope calls the agents that you add.

win:
  target: nsis

nsis:
  oneClick: false
  # File associations need it.
  perMachine: true
  allowToChangeInstallationDirectory: true

linux:
  target: [AppImage, deb]
  # `turnscope` is the command line's name.
  executableName: turnscope-desktop
  syncDesktopName: true
  category: Development
  maintainer: Turnscope
  synopsis: See, break and record an agent's turns

appImage:
  # The default is --no-sandbox.
  executableArgs: []
