import type { CloseEntry, HeadEntry } from '../formats/entries.ts'
import type { Header } from '../formats/settings.ts'
import type { ObservedBody } from '../turn/observed-request.ts'

/** A request and its response, as far as another program saved them. No file has the frames' times. */
export interface SavedExchange {
  from: 'har' | 'capture'
  /** When the request left, as an ISO time. */
  at?: string
  url?: string
  requestHeaders?: Header[]
  requestBody?: ObservedBody
  head?: Pick<HeadEntry, 'status' | 'headers'>
  body: Uint8Array
  close?: Pick<CloseEntry, 'reason' | 'detail'>
  /** The response may have gone on, so a stream with no end is not the agent's fault. */
  mayBeCut?: boolean
}

export interface SavedFile {
  exchanges: SavedExchange[]
  notices: string[]
}
