# yaml-language-server: $schema=./scenario.schema.json
version: 2
name: "AG-UI: chunks, snapshots and subagents"
about: Each step shows frames that EOS does not have.
profile: ag-ui
builtIn: ag-ui
steps:
  - send: Count the stock in chunks
    expect: { clean: true, answer: { contains: 17 backpacks }, tools: { executed: count_stock } }
  - send: When does the parcel arrive?
    expect: { clean: true, answer: { contains: Tuesday } }
  - send: Compare the carriers
    expect: { clean: true, answer: { contains: Road freight costs } }
  - send: Replay the thread
    expect: { clean: true, answer: { contains: second run } }
  - send: Add up the year
    expect: { clean: true, outcome: stopped }
  - send: Think like a 0.x agent
    expect: { outcome: completed, findings: frame-retired }
