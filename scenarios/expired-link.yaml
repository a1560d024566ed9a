# yaml-language-server: $schema=./scenario.schema.json
version: 2
name: Expired and withheld links
about: A file that cannot be read still ends its turn cleanly. Sent again with a new link, it is read.
builtIn: sample
steps:
  - send: Summarise this
    attach: [{ name: invoice.txt, content: Invoice 2207 for order 1042, link: expired }]
    expect:
      outcome: completed
      download: 403
      answer: { contains: could not read }
      clean: true
  - send: Summarise this
    attach: [{ name: receipt.txt, content: Paid by card, link: withheld }]
    expect: { answer: { contains: did not reach me }, clean: true }
  - send: Summarise this
    attach: [{ again: invoice.txt }]
    expect: { download: 200, answer: { contains: Invoice 2207 }, clean: true }
