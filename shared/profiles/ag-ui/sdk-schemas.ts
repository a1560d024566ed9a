import * as schemas from '@ag-ui/core/schemas'

/** A call, so that the command's bundle can put off building them: see vite.node.config.ts. */
export function sdkSchemas(): typeof schemas {
  return schemas
}
