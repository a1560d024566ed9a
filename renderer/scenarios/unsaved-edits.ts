import { TabStore } from '../app/tab-store.ts'

/** The editor's text, by the id of the scenario, until it is saved or discarded. */
export const unsavedEdits = new TabStore<string>('scenario-edits')
