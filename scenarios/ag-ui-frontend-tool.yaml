# yaml-language-server: $schema=./scenario.schema.json
version: 2
name: "AG-UI: a frontend tool"
about: The run completes with a call left open, and the scenario gives its result.
profile: ag-ui
builtIn: ag-ui
tools:
  - name: get_location
    description: Returns the name of the user's town.
steps:
  - send: Where is the nearest shop?
    expect: { outcome: completed, interrupt: frontend-tool, tools: { called: get_location } }
  - answer: Đà Nẵng
    expect: { outcome: completed, answer: { contains: Đà Nẵng } }
