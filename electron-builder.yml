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
# What the worker thread loads. Electron does not promise it ES modules from inside the archive.
asarUnpack:
  - dist/node/**
  - dist/report/**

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

mac:
  category: public.app-category.developer-tools
  minimumSystemVersion: "13.0"
  fileAssociations:
    - ext: jsonl
      name: Turnscope recording
      role: Viewer
      rank: Alternate
  target:
    - target: dmg
      arch: [arm64, x64]
  extendInfo:
    NSLocalNetworkUsageDescription: Turnscope calls the agents that you add.

# No file association: NSIS would make Turnscope the default for every .jsonl file.
win:
  target: nsis

nsis:
  oneClick: false
  allowToChangeInstallationDirectory: true

linux:
  target: [AppImage, deb]
  # `turnscope` is the command line's name.
  executableName: turnscope-desktop
  syncDesktopName: true
  category: Development
  fileAssociations:
    - ext: jsonl
      description: JSON Lines
      mimeType: application/jsonl
  maintainer: Turnscope
  synopsis: See, break and record an agent's turns

appImage:
  # The default is --no-sandbox. The launcher still adds that where user namespaces are denied.
  executableArgs: []
