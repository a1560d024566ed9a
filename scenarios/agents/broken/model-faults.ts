import { changingOutput, changingRequest, type Fault } from './fault.ts'

export const MODEL_FAULTS: Record<string, Fault> = {
  unicode: {
    about: 'It reads the request as Latin-1.',
    callsModel: true,
    around: changingRequest(({ input }) => ({ input: Buffer.from(input).toString('latin1') })),
  },
  'stop-cancels': {
    about: 'It lets the model call continue after Stop.',
    callsModel: true,
    around: (run) => (request, wire, origin) =>
      run(request, { ...wire, signal: new AbortController().signal }, origin),
  },
  'model-failure': {
    about: 'It ends the turn as a success when the model fails.',
    callsModel: true,
    around: changingOutput((chunk) => chunk.replace('"RUN_ERROR"', '"RUN_FINISHED"')),
  },
}
