# yaml-language-server: $schema=./scenario.schema.json
version: 2
name: A thread continues after Stop
about: Stop closes the connection. Blocks that the agent left open are not findings, and the next turn completes.
builtIn: sample
steps:
  - send: Write a long report
    stop: { afterFrames: 20 }
    expect: { outcome: stopped }
  - send: Hello
    expect: { outcome: completed }
