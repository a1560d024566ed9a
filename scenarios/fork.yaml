# yaml-language-server: $schema=./scenario.schema.json
version: 2
name: A fork keeps its own context
about: Editing a message opens a branch. Each side knows its own word, and not the other's.
builtIn: sample
values:
  first: { random: word }
  second: { random: word }
steps:
  - send: Hello
  - id: told
    send: "Remember this word: {first}"
  - send: "Remember this word: {second}"
    fork: told
  - send: What word did I ask you to remember?
    expect:
      answer: { contains: "{second}", notContains: "{first}" }
  - send: What word did I ask you to remember?
    branch: told
    expect:
      answer: { contains: "{first}", notContains: "{second}" }
