/** Uses a parser instead of `eval`, because the expression is untrusted. */
export function evaluate(expression: string): number {
  const tokens = expression.match(/\d*\.?\d+|\S/g) ?? []
  const take = (...symbols: string[]): string | undefined =>
    symbols.includes(tokens[0] ?? '') ? tokens.shift() : undefined
  const unexpected = (): Error =>
    new Error(tokens[0] ? `Unexpected "${tokens[0]}".` : 'The expression ends too early.')

  function sum(): number {
    let total = product()
    for (let sign = take('+', '-'); sign; sign = take('+', '-')) {
      total += sign === '+' ? product() : -product()
    }
    return total
  }
  function product(): number {
    let total = power()
    for (let sign = take('*', '×', '/', '÷'); sign; sign = take('*', '×', '/', '÷')) {
      total = '*×'.includes(sign) ? total * power() : total / power()
    }
    return total
  }
  function power(): number {
    if (take('-')) return -power()
    const base = operand()
    return take('^') ? base ** power() : base
  }
  function operand(): number {
    if (/\d/.test(tokens[0] ?? '')) return Number(tokens.shift())
    if (!take('(')) throw unexpected()
    const inner = sum()
    if (!take(')')) throw unexpected()
    return inner
  }

  const result = sum()
  if (tokens.length > 0) throw unexpected()
  if (!Number.isFinite(result)) throw new Error('The result is not a finite number.')
  // Rounds away binary noise, as in 0.1 + 0.2.
  return Number.isInteger(result) ? result : Number(result.toPrecision(15))
}
