# yaml-language-server: $schema=./scenario.schema.json
version: 2
name: A thread goes on after Stop
about: Stop closes the connection. What the agent had open is no finding, and the next turn completes.
builtIn: sample
steps:
  - send: Write a long report
    stop: { afterFrames: 20 }
    expect: { outcome: stopped }
  - send: Hello
    expect: { outcome: completed }
