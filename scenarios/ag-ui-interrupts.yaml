# yaml-language-server: $schema=./scenario.schema.json
version: 2
name: "AG-UI: two interrupts, one resume"
about: An approval and a form come at once, and one request answers both. An expired interrupt can only be abandoned.
profile: ag-ui
builtIn: ag-ui
steps:
  - send: Ship order 1042
    expect: { outcome: interrupted, interrupt: [tool_call, input_required] }
  - replies:
      - decide: approve
      - answer: { speed: express, parcels: 2, note: null }
    expect:
      outcome: completed
      answer: { contains: [courier is booked, "speed express, parcels 2."] }
      tools: { executed: book_courier }
  - send: Hold the last tent for 0 seconds
    expect: { outcome: interrupted }
  - decide: approve
    expect: { refused: true }
  - decide: reject
    expect: { answer: { contains: abandoned }, tools: { notExecuted: buy_item } }
