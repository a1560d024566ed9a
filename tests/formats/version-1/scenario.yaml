version: 1
name: A refund that was rejected
profile: eos
limits:
  heartbeat: 2000ms
  run: off
rules:
  stream-buffered: off
steps:
  - send: Refund order 1042
    user: "918273645500000042"
    expect:
      outcome: interrupted
      interrupt: approval
      tools:
        called: [ refund ]
  - decide: reject
    expect:
      outcome: interrupted
      interrupt: choice
  - answer: Too late
    expect:
      outcome: completed
  - send: Summarise this
    attach:
      - name: invoice.txt
        mime: text/plain
        content: "Total: 42 USD"
    expect:
      outcome: completed
      findings:
        absent: [ unclosed-block ]
  - expire: invoice.txt
  - send: Write a long report
    stop: { afterFrames: 2 }
    expect:
      outcome: stopped
      findings:
        absent: [ heartbeat-gap ]
  - send: Hello
    fork: 6
    expect:
      outcome: completed
  - resend: 7
    expect:
      outcome: completed
