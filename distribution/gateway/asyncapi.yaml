asyncapi: 3.0.0
info:
  title: Oddspine streams
  version: '1'
  license: {name: MIT}
  description: |
    Three ways to follow quotes: a WebSocket, server-sent events, and a JetStream stream. The schemas of a quote are those of
    [openapi.yaml](openapi.yaml), so keep copies of the two documents in one folder.

    **Use a price only if** its market is `open`, its selection is `active`, and `expires_at`, as heartbeats renew it, is still
    ahead. No heartbeat arrives before a change that it covers. If you fall behind or a link dies, your prices run out.

    Times are Unix milliseconds. Ignore fields and types of message that you do not know. The operations are Oddspine's:
    what it sends, you receive.
defaultContentType: application/json

servers:
  websocket:
    host: '{gateway}'
    protocol: ws
    description: A gateway, or `wss` if it has TLS. It needs a token only if it was set up to
    variables:
      gateway: {$ref: '#/components/serverVariables/gateway'}
    security:
      - $ref: '#/components/securitySchemes/bearer'
      - $ref: '#/components/securitySchemes/apiKey'
      - $ref: '#/components/securitySchemes/subprotocol'
      - $ref: '#/components/securitySchemes/accessToken'
  http:
    host: '{gateway}'
    protocol: http
    description: The same gateway
    variables:
      gateway: {$ref: '#/components/serverVariables/gateway'}
    security:
      - $ref: '#/components/securitySchemes/bearer'
      - $ref: '#/components/securitySchemes/apiKey'
      - $ref: '#/components/securitySchemes/accessToken'
  nats:
    host: '{nats}'
    protocol: nats
    description: Holds the stream `ODDSPINE_RESULTS`, and `ODDSPINE_QUOTES` if the writers run with `--publish-quotes`. The gateway's tokens do not apply
    variables:
      nats: {default: '127.0.0.1:4222', description: 'The service''s NATS, such as its `--nats-listen`'}

channels:
  websocket:
    address: /v1/stream
    title: WebSocket
    servers: [{$ref: '#/servers/websocket'}]
    description: |
      A request with an unknown key gets the error `bad_request`, unless the key starts with `_`.

      Send one request to a frame. Each frame that you get is an array of messages. The gateway pings every 20 seconds, and
      drops a client that is silent for 60.

      | Close code | Cause | What to do |
      |---|---|---|
      | 1008 | You left 1 MiB of replies unread | Read them |
      | 1009 | Your frame was too large | Split the request |
      | 1012 | The gateway is stopping | Resume after a little jitter, on another if there is one |
      | 4001 | The token expired or was withdrawn, or a new one has other feeds or sports | Connect with a fresh token |
      | 4008 | With `conflate=false`, you cannot have every revision | Connect again |
    bindings:
      ws:
        method: GET
        query:
          type: object
          properties:
            format: {$ref: './openapi.yaml#/components/schemas/Format'}
            depth: {$ref: './openapi.yaml#/components/schemas/Depth'}
            interval_ms: {$ref: './openapi.yaml#/components/schemas/IntervalMS'}
            conflate: {type: boolean, default: true, description: 'With `false` you get every revision, or close code 4008'}
    messages:
      subscribe: {$ref: '#/components/messages/subscribe'}
      unsubscribe: {$ref: '#/components/messages/unsubscribe'}
      auth: {$ref: '#/components/messages/auth'}
      frame: {$ref: '#/components/messages/frame'}
  events:
    address: /v1/stream
    title: Server-sent events
    servers: [{$ref: '#/servers/http'}]
    description: |
      A `GET` without an upgrade is one subscription, named `sse`, whose filters are in the query: see
      [openapi.yaml](openapi.yaml). Each event is unnamed, and its `data` is a frame. One with a heartbeat has that cursor as
      its `id`, so `Last-Event-ID` resumes.

      An `error` ends the reply. To change the token, connect again with the cursor.
    messages:
      frame: {$ref: '#/components/messages/frame'}
  quotes:
    address: oddspine.quotes.{feed}.{id}
    title: JetStream quotes
    servers: [{$ref: '#/servers/nats'}]
    description: The latest word on each market. Read these subjects and the beats with one ordered consumer.
    parameters:
      feed:
        description: The market's ID before its first colon, which is `c` for a canonical market
        examples: [acme, c]
      id:
        description: The rest of the ID, with each byte but letters, digits, `-` and `_` percent-encoded
        examples: [m1, '1%2E2345']
    messages:
      quote: {$ref: '#/components/messages/quote'}
      tombstone: {$ref: '#/components/messages/tombstone'}
  beats:
    address: oddspine.beats.{shard}
    title: JetStream beats
    servers: [{$ref: '#/servers/nats'}]
    description: Each shard's renewal of the quotes that come before it in the stream.
    parameters:
      shard: {description: The shard's name, examples: [main]}
    messages:
      beat: {$ref: '#/components/messages/beat'}
  results:
    address: oddspine.results.{shard}
    title: JetStream results
    servers: [{$ref: '#/servers/nats'}]
    description: Each shard's results log, in order. A stream that is wiped is refilled with the same entries, so tell them by `id`.
    parameters:
      shard: {description: The shard's name, examples: [main]}
    messages:
      result: {$ref: '#/components/messages/result'}

operations:
  takeRequests:
    action: receive
    summary: Subscribe, unsubscribe or refresh a token
    channel: {$ref: '#/channels/websocket'}
    messages:
      - $ref: '#/channels/websocket/messages/subscribe'
      - $ref: '#/channels/websocket/messages/unsubscribe'
      - $ref: '#/channels/websocket/messages/auth'
  sendFrames:
    action: send
    summary: A subscription's quotes, then `synced`, then changes and heartbeats
    channel: {$ref: '#/channels/websocket'}
    messages:
      - $ref: '#/channels/websocket/messages/frame'
  sendEvents:
    action: send
    summary: The same frames, as server-sent events
    channel: {$ref: '#/channels/events'}
  publishQuotes:
    action: send
    summary: Whole quotes and tombstones. Under load, revisions are skipped
    channel: {$ref: '#/channels/quotes'}
  publishBeats:
    action: send
    summary: Beats, twice a second and with each batch of quotes
    channel: {$ref: '#/channels/beats'}
  publishResults:
    action: send
    summary: Every result, correction and rollback
    channel: {$ref: '#/channels/results'}

components:
  serverVariables:
    gateway: {default: '127.0.0.1:7410', description: The gateway's host and port}

  securitySchemes:
    bearer: {type: http, scheme: bearer, description: An API key or a JWT}
    apiKey: {type: httpApiKey, in: header, name: X-API-Key, description: 'The same token, in a header of its own'}
    subprotocol:
      type: httpApiKey
      in: header
      name: Sec-WebSocket-Protocol
      description: For browsers. Offer `oddspine.v1`, and `oddspine.bearer.` followed by the token in unpadded base64url
    accessToken: {type: httpApiKey, in: query, name: access_token, description: 'For an EventSource. URLs reach logs, so use a short-lived token'}

  messages:
    subscribe:
      summary: Start a subscription, or replace the one of that `id`
      description: |
        It takes each market that any of the four lists names, now or later. With all four empty it takes every market.
        `where` narrows it.

        With the `view` `compare` or `opportunities`, it takes canonical markets and sends `comparison` or `opportunity`
        messages in place of quotes. **Use one only while** the subscription is synced, the last renewal of each of its
        `feeds` is in date, and its `stale_at`, if it has one, has not come. These views never resume, so start each
        connection with none.
      payload:
        type: object
        required: [op, id]
        properties:
          op: {type: string, const: subscribe}
          id: {$ref: '#/components/schemas/SubscriptionID'}
          markets: {$ref: '#/components/schemas/List'}
          events: {$ref: '#/components/schemas/List'}
          sports: {$ref: '#/components/schemas/List'}
          feeds: {$ref: '#/components/schemas/List'}
          where:
            type: object
            properties:
              market_types: {$ref: '#/components/schemas/List'}
              leagues: {$ref: '#/components/schemas/List'}
              bookmakers: {$ref: '#/components/schemas/List', description: Each is `FEED` or `FEED/BOOKMAKER`}
              stats: {$ref: '#/components/schemas/List'}
              periods: {$ref: '#/components/schemas/List', description: '`full_time` is the whole game'}
              main: {type: boolean}
              in_play: {type: boolean}
              canonical: {type: boolean}
          cursor: {type: string, description: 'The last heartbeat''s, from any gateway, to get only what has changed since'}
          view: {$ref: './openapi.yaml#/components/schemas/View'}
          bookmakers: {$ref: './openapi.yaml#/components/schemas/Venues', description: Offer only these sources' prices}
          reference: {$ref: './openapi.yaml#/components/schemas/Venues', description: Take the fair price from the first of these that is usable and complete}
          method: {$ref: './openapi.yaml#/components/schemas/Method'}
          max_age_ms: {$ref: './openapi.yaml#/components/schemas/MaxAgeMS', description: A price that was confirmed longer ago is unusable}
          stake: {type: [string, number], description: Price this stake by walking each ladder}
          kind: {$ref: './openapi.yaml#/components/schemas/OpportunityKind'}
          min_edge: {type: [string, number], description: 'The least edge of an opportunity, such as 0.02 for 2%'}
          outliers: {type: boolean, description: Also send the opportunities that rest on an outlier}
      examples:
        - name: tennisInPlay
          payload: {op: subscribe, id: tennis, sports: [tennis], where: {in_play: true}}
        - name: valueBets
          payload: {op: subscribe, id: value, view: opportunities, kind: value, reference: [books/pinnacle], min_edge: '0.02'}
    unsubscribe:
      summary: End a subscription
      description: It has no reply. Forget the markets that no other subscription matches, since heartbeats may go on renewing their feed.
      payload:
        type: object
        required: [op, id]
        properties:
          op: {type: string, const: unsubscribe}
          id: {$ref: '#/components/schemas/SubscriptionID'}
      examples:
        - payload: {op: unsubscribe, id: tennis}
    auth:
      summary: Replace the connection's token before it expires
      description: The reply is `authorized`, or an `error` after which the old token stands.
      payload:
        type: object
        required: [op, token]
        properties:
          op: {type: string, const: auth}
          id: {type: string, description: Comes back in the reply}
          token: {type: string}
      examples:
        - payload: {op: auth, id: refresh-1, token: THE-NEW-TOKEN}
    frame:
      summary: Messages to apply in order, told apart by `type`
      payload:
        type: array
        items:
          oneOf:
            - $ref: '#/components/schemas/QuoteMessage'
            - $ref: '#/components/schemas/DeltaMessage'
            - $ref: '#/components/schemas/RemovedMessage'
            - $ref: '#/components/schemas/ComparisonMessage'
            - $ref: '#/components/schemas/OpportunityMessage'
            - $ref: '#/components/schemas/WithdrawnMessage'
            - $ref: '#/components/schemas/SyncedMessage'
            - $ref: '#/components/schemas/HeartbeatMessage'
            - $ref: '#/components/schemas/AuthorizedMessage'
            - $ref: '#/components/schemas/ErrorMessage'
            - $ref: '#/components/schemas/ReplayMessage'
      examples:
        - name: start
          summary: A subscription to one market begins
          payload:
            - {type: quote, market: 'acme:m1', revision: 1798171200009120, generation: 1, status: open, reasons: [], in_play: false,
              feed: acme, epoch: 7, seq: 42, event_time: 1798171200000, ingest_time: 1798171200004, expires_at: 1798171203000,
              bet_delay_ms: 0, name: Winner, market_type: moneyline, size_unit: '',
              event: {id: 'acme:e1', provider_id: e1, sport: tennis, league: ATP, name: Top seed v Qualifier},
              selections: [{id: a, name: Top seed, status: active, back: [['1.8', null]], lay: []}]}
            - {type: synced, id: tennis, resumed: false}
            - {type: heartbeat, time: 1798171200010, cursor: AQRtYWlu, expires: {acme: 1798171203000}}
        - name: move
          summary: Its price moves
          payload:
            - {type: delta, market: 'acme:m1', revision: 1798171200009177, prev: 1798171200009120, seq: 43,
              selections: [{id: a, back: [['1.75', null]]}]}
        - name: gap
          summary: A message from the provider goes missing
          payload:
            - {type: delta, market: 'acme:m1', revision: 1798171200009203, prev: 1798171200009177, status: suspended, reasons: [gap],
              expires_at: 1798171203500}
    quote:
      summary: A market's whole quote, with decimal odds and every level that the writer serves
      payload: {$ref: './openapi.yaml#/components/schemas/Quote'}
    result:
      summary: An entry of the results log, as `GET /v1/results` gives it
      payload: {$ref: './openapi.yaml#/components/schemas/Result'}
    tombstone:
      summary: Forget the market. It stays in the stream for 15 minutes
      payload:
        allOf:
          - $ref: '#/components/schemas/RemovedMessage'
          - type: object
            properties:
              cause: {type: string, const: too_large, description: 'The market exists, but NATS cannot carry its quote'}
      examples:
        - payload: {type: removed, market: 'acme:m1', revision: 1798171200012000}
    beat:
      summary: Renews the quotes of the feeds that it names, which may be none
      payload:
        type: object
        required: [shard, time, position, horizon, expires]
        properties:
          shard: {type: string}
          time: {type: integer, format: int64, description: 'When it was made, on the writer''s clock'}
          position: {type: integer, format: int64, description: 'If it renews anything, every change up to here came before it'}
          horizon:
            type: integer
            format: int64
            description: If your last beat of this shard had a lower `position`, you may have missed a tombstone. Forget all and read again
          expires: {$ref: '#/components/schemas/Expires'}
      examples:
        - payload: {shard: main, time: 1798171200010, position: 1798171200009120, horizon: 1798171200000002, expires: {acme: 1798171203000}}

  schemas:
    QuoteMessage:
      description: Replace what you hold. One may come in place of any delta, or repeat a revision
      allOf:
        - type: object
          required: [type]
          properties:
            type: {type: string, const: quote}
        - $ref: './openapi.yaml#/components/schemas/Quote'
    DeltaMessage:
      description: |
        Apply it to revision `prev`. Each field replaces the quote's own whole. After resuming, skip one whose `revision` is
        not above yours, or whose market you do not hold
      type: object
      required: [type, market, revision, prev]
      properties:
        type: {type: string, const: delta}
        market: {$ref: './openapi.yaml#/components/schemas/MarketID'}
        revision: {$ref: './openapi.yaml#/components/schemas/Position'}
        prev: {$ref: './openapi.yaml#/components/schemas/Position'}
        epoch: {type: integer, minimum: 0}
        seq: {type: integer, minimum: 0}
        event_time: {$ref: './openapi.yaml#/components/schemas/Time'}
        ingest_time: {$ref: './openapi.yaml#/components/schemas/Time'}
        status: {$ref: './openapi.yaml#/components/schemas/Status'}
        reasons: {$ref: './openapi.yaml#/components/schemas/Reasons'}
        expires_at: {$ref: './openapi.yaml#/components/schemas/Time'}
        in_play: {type: boolean}
        bet_delay_ms: {type: integer, format: int64}
        updated_at: {$ref: './openapi.yaml#/components/schemas/Time', description: 0 if the quote no longer has one}
        total_matched: {$ref: './openapi.yaml#/components/schemas/AmountOrNull'}
        selections:
          description: Those that changed. A figure that is `null` has gone
          type: array
          items:
            type: object
            required: [id]
            properties:
              id: {type: string}
              status: {$ref: './openapi.yaml#/components/schemas/SelectionStatus'}
              back: {$ref: './openapi.yaml#/components/schemas/Ladder'}
              lay: {$ref: './openapi.yaml#/components/schemas/Ladder'}
              last: {$ref: './openapi.yaml#/components/schemas/PriceOrNull'}
              volume: {$ref: './openapi.yaml#/components/schemas/AmountOrNull'}
              sp: {$ref: './openapi.yaml#/components/schemas/PriceOrNull'}
              projected_sp: {$ref: './openapi.yaml#/components/schemas/PriceOrNull'}
              void_factor: {$ref: './openapi.yaml#/components/schemas/AmountOrNull'}
              dead_heat_factor: {$ref: './openapi.yaml#/components/schemas/AmountOrNull'}
              adjustment_factor: {$ref: './openapi.yaml#/components/schemas/AmountOrNull'}
    RemovedMessage:
      description: Forget the market. It has gone, or no longer matches
      type: object
      required: [type, market, revision]
      properties:
        type: {type: string, const: removed}
        market: {$ref: './openapi.yaml#/components/schemas/MarketID'}
        revision: {$ref: './openapi.yaml#/components/schemas/Position'}
      examples:
        - {type: removed, market: 'acme:m1', revision: 1798171200012000}
    ComparisonMessage:
      description: In the view `compare`. Replace what you hold under its `id`
      allOf:
        - type: object
          required: [type, id, subscription, feeds]
          properties:
            type: {type: string, const: comparison}
            id: {$ref: './openapi.yaml#/components/schemas/MarketID'}
            subscription: {$ref: '#/components/schemas/SubscriptionID'}
            feeds: {$ref: './openapi.yaml#/components/schemas/RenewedBy'}
            stale_at: {$ref: './openapi.yaml#/components/schemas/StaleAt'}
        - $ref: './openapi.yaml#/components/schemas/ComparedMarket'
    OpportunityMessage:
      description: In the view `opportunities`. Replace what you hold under its `id`
      allOf:
        - type: object
          required: [type, subscription]
          properties:
            type: {type: string, const: opportunity}
            subscription: {$ref: '#/components/schemas/SubscriptionID'}
        - $ref: './openapi.yaml#/components/schemas/Opportunity'
    WithdrawnMessage:
      description: Forget the opportunity or the comparison
      type: object
      required: [type, id, subscription]
      properties:
        type: {type: string, const: withdrawn}
        id: {type: string}
        subscription: {$ref: '#/components/schemas/SubscriptionID'}
      examples:
        - {type: withdrawn, id: 'c:main:soccer.leeds.hull.20261225T1500:moneyline3#arbitrage', subscription: value}
    SyncedMessage:
      description: You have all of the subscription's quotes
      type: object
      required: [type, id, resumed]
      properties:
        type: {type: string, const: synced}
        id: {$ref: '#/components/schemas/SubscriptionID'}
        resumed: {type: boolean, description: 'If false, forget the matching markets that have not been sent since you subscribed'}
    HeartbeatMessage:
      description: Renews the quotes of your synced subscriptions. One follows each `synced`, and then comes every second
      type: object
      required: [type, time, cursor, expires]
      properties:
        type: {type: string, const: heartbeat}
        time: {type: integer, format: int64, description: 'The gateway''s clock, on which quotes expire'}
        cursor: {type: string, description: Keep it to resume. It covers all that came before}
        expires: {$ref: '#/components/schemas/Expires'}
    AuthorizedMessage:
      description: The first message on a WebSocket whose token expires, and the reply to `auth`
      type: object
      required: [type, time]
      properties:
        type: {type: string, const: authorized}
        id: {type: string, description: That of the request}
        time: {type: integer, format: int64, description: The gateway's clock}
        expires_at: {type: integer, format: int64, description: When the connection will be closed. Absent for never}
      examples:
        - {type: authorized, id: refresh-1, time: 1798171200000, expires_at: 1798174800000}
    ErrorMessage:
      description: A request had no effect. A WebSocket stays up
      type: object
      required: [type, id, code, message]
      properties:
        type: {type: string, const: error}
        id: {type: string, description: 'That of the request, or empty'}
        code:
          description: |
            | Code | Cause |
            |---|---|
            | `bad_request`, `unknown_op`, `unknown_id` | The request makes no sense |
            | `limit` | Too many subscriptions, list entries or different settings, or too long an `id` |
            | `behind` | This gateway has not reached the cursor. Try again, or try another |
            | `unauthorized` | The token is refused, or has expired |
            | `restart`, `too_slow` | Server-sent events only, in place of close codes 1012 and 4008 |
          type: string
          enum: [bad_request, unknown_op, unknown_id, limit, behind, unauthorized, restart, too_slow]
        message: {type: string, description: 'The cause, for a person to read'}
      examples:
        - {type: error, id: tennis, code: behind, message: 'this gateway has not reached the cursor: try again, or try another'}
    ReplayMessage:
      description: The first message from a gateway that plays the past
      type: object
      required: [type]
      properties:
        type: {type: string, const: replay}
    Expires:
      description: For each feed, the new `expires_at` of the quotes that have it as their `feed`. One that is left out is not renewed
      type: object
      additionalProperties: {type: integer, format: int64}
    SubscriptionID: {type: string, minLength: 1, description: 'Your name for the subscription, by default of up to 128 bytes'}
    List: {type: array, items: {type: string, minLength: 1, maxLength: 1024}}
