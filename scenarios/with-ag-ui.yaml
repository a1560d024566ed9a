# yaml-language-server: $schema=./scenario.schema.json
version: 1
name: "AG-UI: two pauses at once, and a frontend tool"
about: One resume covers every open interrupt. A declared tool's call waits for the result that the step gives.
profile: ag-ui
builtIn: ag-ui
tools:
  - name: get_location
    description: Returns the name of the user's town.
    parameters: { type: object, properties: {} }
steps:
  - send: Ship order 1042
    expect: { outcome: interrupted, interrupt: [tool_call, input_required] }
  - replies:
      - { pause: book_courier, decide: approve }
      - { pause: delivery, answer: { speed: express, parcels: 2, note: null } }
    expect:
      outcome: completed
      answer: { contains: [courier is booked, parcels 2] }
  - send: Where is the nearest shop?
    expect: { interrupt: frontend-tool, tools: { called: get_location } }
  - answer: Da Nang
    expect: { outcome: completed, answer: { contains: the one in Da Nang } }
