# yaml-language-server: $schema=./scenario.schema.json
version: 2
name: "AG-UI: state, a fork, a file and Stop"
about: The agent keeps nothing, since each request brings the messages and the state of its branch.
profile: ag-ui
builtIn: ag-ui
steps:
  - send: Put a backpack in my cart
  - send: Put another in my cart
    id: second
    expect: { answer: { contains: "cart: 2" } }
  - send: Put a red one in my cart
    fork: second
    expect: { answer: { contains: "cart: 2" } }
  - send: Summarise this
    attach: [{ name: note.txt, content: Call before delivery }]
    expect: { download: 200, answer: { contains: Call before delivery } }
  - send: Write a long report
    stop: { afterFrames: 5 }
    expect: { outcome: stopped }
  - send: Hello
    expect: { clean: true, outcome: completed }
