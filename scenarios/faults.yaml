# yaml-language-server: $schema=./scenario.schema.json
version: 2
name: Common faults
about: The faulty agent breaks the rule that its prompt names. Each error is expected, so the scenario passes.
builtIn: faulty
steps:
  - name: A printed Python dict
    send: frame-not-json
    expect: { findings: frame-not-json }
  - name: A field in snake_case
    send: frame-field
    expect: { findings: frame-field }
  - name: A message left open
    send: unclosed-block
    expect: { findings: unclosed-block }
  - name: A stream that just ends
    send: missing-terminal
    expect: { outcome: failed, findings: missing-terminal }
  - name: A frame after the last
    send: frame-after-terminal
    expect: { findings: frame-after-terminal }
  - name: The platform's own frame
    send: run-started-sent
    expect: { findings: run-started-sent }
