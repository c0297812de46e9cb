openapi: 3.1.0
info:
  title: Oddspine
  version: '1'
  summary: One versioned state for each betting market
  license: {name: MIT, identifier: MIT}
  description: |
    Read quotes, compare providers, and check a price before you strike a bet. To follow quotes as they change, see
    [asyncapi.yaml](asyncapi.yaml).

    **Use a price only if** its market is `open`, its selection is `active`, and `expires_at` is still ahead.

    - Times are Unix milliseconds. Prices and sizes are strings.
    - Later versions add fields, and values to the lists of reasons. Ignore those that you do not know.
    - An unknown query parameter, or an unknown key in a check, gets 400 unless its name starts with `_`. Case matters.
    - A filter that takes a list may be repeated, and may be spelled in the singular.
    - Errors are RFC 9457 problem documents, whose `detail` names the cause.
    - A gateway may need a token. A market outside a token's feeds and sports does not exist for it.
    - A gateway that plays the past puts `Oddspine-Replay: true` on every reply, and refuses checks.
    - `Oddspine-Recorded`, on replies under `/v1`, lists the feeds that play recordings. Their quotes have `recorded`.
servers:
  - {url: /, description: The gateway that served this document}
security:
  - bearer: []
  - apiKey: []
  - {}
tags:
  - {name: Markets, description: 'Quotes as they are now, and as they were'}
  - {name: Events, description: 'Games and races, with their providers side by side'}
  - {name: Comparison, description: 'Best prices, fair prices, value and arbitrage across events, net of fees'}
  - {name: Bets, description: The last word before a bet}
  - {name: Cuts, description: 'All that a gateway served at one position, to compare with the writer'}
  - {name: Gateway, description: The gateway itself}

paths:
  /v1/markets:
    get:
      operationId: listMarkets
      tags: [Markets]
      summary: List markets
      description: In order of ID. A market must pass every parameter given. Each quote is current, but a page is not of one moment.
      parameters:
        - $ref: '#/components/parameters/Feed'
        - $ref: '#/components/parameters/Sport'
        - $ref: '#/components/parameters/Event'
        - $ref: '#/components/parameters/League'
        - $ref: '#/components/parameters/MarketType'
        - $ref: '#/components/parameters/Bookmaker'
        - $ref: '#/components/parameters/Stat'
        - $ref: '#/components/parameters/Period'
        - $ref: '#/components/parameters/Main'
        - $ref: '#/components/parameters/Status'
        - $ref: '#/components/parameters/InPlay'
        - $ref: '#/components/parameters/Canonical'
        - $ref: '#/components/parameters/After'
        - $ref: '#/components/parameters/Limit'
        - $ref: '#/components/parameters/Format'
        - $ref: '#/components/parameters/Depth'
      responses:
        '200':
          description: A page of quotes
          content:
            application/json:
              schema:
                type: object
                required: [markets, next]
                properties:
                  markets: {type: array, items: {$ref: '#/components/schemas/Quote'}}
                  next: {$ref: '#/components/schemas/Next'}
        '400': {$ref: '#/components/responses/BadRequest'}
        '401': {$ref: '#/components/responses/Unauthorized'}
        '403': {$ref: '#/components/responses/Forbidden'}
        '429': {$ref: '#/components/responses/TooManyRequests'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /v1/markets/{id}:
    get:
      operationId: getMarket
      tags: [Markets]
      summary: Get a quote
      parameters:
        - $ref: '#/components/parameters/MarketID'
        - $ref: '#/components/parameters/Format'
        - $ref: '#/components/parameters/Depth'
      responses:
        '200':
          description: The quote as it is served now
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Quote'}
        '400': {$ref: '#/components/responses/BadRequest'}
        '401': {$ref: '#/components/responses/Unauthorized'}
        '403': {$ref: '#/components/responses/Forbidden'}
        '404': {$ref: '#/components/responses/NotFound'}
        '429': {$ref: '#/components/responses/TooManyRequests'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /v1/markets/{id}/history:
    get:
      operationId: getHistory
      tags: [Markets]
      summary: Get a market's price history
      description: How its best prices moved, with its opening and closing prices. A market that has been removed still has one.
      parameters:
        - $ref: '#/components/parameters/MarketID'
        - $ref: '#/components/parameters/Format'
        - {name: from, in: query, description: 'The first time wanted, in Unix milliseconds or RFC 3339', schema: {type: string}, example: '2026-12-25T15:00:00Z'}
        - {name: to, in: query, description: The last time wanted, schema: {type: string}}
        - name: selections
          in: query
          description: Only these selections, and only the points that change them or the market's state
          schema: {type: array, items: {type: string}}
        - name: every
          in: query
          description: Milliseconds, or a duration. Keeps the last point of each interval, and any that changes more than prices
          schema: {type: string}
          example: 10s
        - {name: limit, in: query, description: So many of the first points, schema: {type: integer, minimum: 1, maximum: 10000, default: 1000}}
        - {name: after, in: query, description: The `next` of the page before, schema: {$ref: '#/components/schemas/Position'}}
        - {name: last, in: query, description: 'So many of the newest points, in place of `limit`', schema: {type: integer, minimum: 1, maximum: 10000}}
      responses:
        '200':
          description: A page of points
          content:
            application/json:
              schema: {$ref: '#/components/schemas/History'}
        '400': {$ref: '#/components/responses/BadRequest'}
        '401': {$ref: '#/components/responses/Unauthorized'}
        '403': {$ref: '#/components/responses/Forbidden'}
        '404': {$ref: '#/components/responses/NotFound'}
        '414': {$ref: '#/components/responses/TooLarge'}
        '429': {$ref: '#/components/responses/TooManyRequests'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /v1/stream:
    get:
      operationId: stream
      tags: [Markets]
      summary: Follow quotes, comparisons or opportunities
      description: |
        With a WebSocket upgrade, this opens a connection on which you subscribe. It takes only `format`, `depth`,
        `interval_ms`, `conflate` and `access_token`.

        Without one, it is a single subscription as server-sent events. That takes each market that `markets`, `events`,
        `sports` or `feeds` names, or all if none is given, and the other filters narrow it.

        [asyncapi.yaml](asyncapi.yaml) has the messages of both.
      security:
        - bearer: []
        - apiKey: []
        - accessToken: []
        - {}
      parameters:
        - $ref: '#/components/parameters/Format'
        - $ref: '#/components/parameters/Depth'
        - name: interval_ms
          in: query
          description: How long a change may wait for newer ones to replace it. A suspension never waits
          schema: {$ref: '#/components/schemas/IntervalMS'}
        - name: conflate
          in: query
          description: With `false` you get every revision, or are disconnected. It cannot go with `interval_ms`
          schema: {type: boolean, default: true}
        - $ref: '#/components/parameters/Market'
        - $ref: '#/components/parameters/Event'
        - $ref: '#/components/parameters/Sport'
        - $ref: '#/components/parameters/Feed'
        - $ref: '#/components/parameters/League'
        - $ref: '#/components/parameters/MarketType'
        - {name: bookmakers, in: query, description: 'For quotes, any of these, each `FEED` or `FEED/BOOKMAKER`. For the other views, the sources whose prices to offer', schema: {type: array, items: {type: string}}}
        - $ref: '#/components/parameters/Stat'
        - $ref: '#/components/parameters/Period'
        - $ref: '#/components/parameters/Main'
        - $ref: '#/components/parameters/InPlay'
        - $ref: '#/components/parameters/Canonical'
        - {name: view, in: query, description: 'What to send. The settings below need another than `quotes`', schema: {$ref: '#/components/schemas/View'}}
        - $ref: '#/components/parameters/Reference'
        - $ref: '#/components/parameters/Method'
        - $ref: '#/components/parameters/MaxAgeMS'
        - $ref: '#/components/parameters/Stake'
        - $ref: '#/components/parameters/Kind'
        - $ref: '#/components/parameters/MinEdge'
        - $ref: '#/components/parameters/Outliers'
        - {name: cursor, in: query, description: 'A heartbeat''s cursor, from which to resume', schema: {type: string}}
        - {name: Last-Event-ID, in: header, description: 'The same, as an EventSource sends it. It outranks `cursor`', schema: {type: string}}
      responses:
        '101': {description: The WebSocket is open}
        '200':
          description: Unnamed events, each with a JSON array of messages. One with a heartbeat has that cursor as its `id`
          content:
            text/event-stream:
              schema: {type: string}
              example: |
                data: [{"type":"synced","id":"sse","resumed":false},{"type":"heartbeat","time":1798171200000,"cursor":"AQRtYWlu","expires":{"acme":1798171203000}}]
                id: AQRtYWlu
        '400': {$ref: '#/components/responses/BadRequest'}
        '401': {$ref: '#/components/responses/Unauthorized'}
        '403': {$ref: '#/components/responses/Forbidden'}
        '429': {$ref: '#/components/responses/TooManyRequests'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /v1/events:
    get:
      operationId: listEvents
      tags: [Events]
      summary: Find events
      description: In order of ID. An event is listed while it has a market, and passes a filter if any of its markets does.
      parameters:
        - name: q
          in: query
          description: Words that each start a word in the names of the event, its teams or its league. Case, accents and order do not matter
          schema: {type: string, maxLength: 200}
          example: hull lee
        - $ref: '#/components/parameters/Feed'
        - $ref: '#/components/parameters/Sport'
        - $ref: '#/components/parameters/League'
        - $ref: '#/components/parameters/InPlay'
        - $ref: '#/components/parameters/After'
        - $ref: '#/components/parameters/Limit'
      responses:
        '200':
          description: A page of events
          content:
            application/json:
              schema:
                type: object
                required: [events, next]
                properties:
                  events: {type: array, items: {$ref: '#/components/schemas/EventSummary'}}
                  next: {$ref: '#/components/schemas/Next'}
        '400': {$ref: '#/components/responses/BadRequest'}
        '401': {$ref: '#/components/responses/Unauthorized'}
        '403': {$ref: '#/components/responses/Forbidden'}
        '429': {$ref: '#/components/responses/TooManyRequests'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /v1/events/{id}:
    get:
      operationId: compareEvent
      tags: [Events]
      summary: Compare an event's providers
      description: Each canonical market with its sources' prices, the best of them, and their margins. Only usable prices count.
      parameters:
        - {name: id, in: path, required: true, description: 'The event''s `id`, percent-encoded', schema: {type: string}}
        - $ref: '#/components/parameters/Format'
        - $ref: '#/components/parameters/Depth'
        - $ref: '#/components/parameters/Bookmakers'
        - $ref: '#/components/parameters/Reference'
        - $ref: '#/components/parameters/Method'
        - $ref: '#/components/parameters/MaxAgeMS'
        - $ref: '#/components/parameters/Stake'
        - $ref: '#/components/parameters/After'
        - name: limit
          in: query
          description: The most entries in `markets` and `other_markets` together
          schema: {type: integer, minimum: 1, maximum: 1000, default: 1000}
      responses:
        '200':
          description: The comparison
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Comparison'}
        '400': {$ref: '#/components/responses/BadRequest'}
        '401': {$ref: '#/components/responses/Unauthorized'}
        '403': {$ref: '#/components/responses/Forbidden'}
        '404': {$ref: '#/components/responses/NotFound'}
        '429': {$ref: '#/components/responses/TooManyRequests'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /v1/compare:
    get:
      operationId: compare
      tags: [Comparison]
      summary: Compare providers across events
      description: The canonical markets that pass every filter given, in order of ID, each with its `event`.
      parameters:
        - $ref: '#/components/parameters/Market'
        - $ref: '#/components/parameters/Feed'
        - $ref: '#/components/parameters/Sport'
        - $ref: '#/components/parameters/Event'
        - $ref: '#/components/parameters/League'
        - $ref: '#/components/parameters/MarketType'
        - $ref: '#/components/parameters/Stat'
        - $ref: '#/components/parameters/Period'
        - $ref: '#/components/parameters/Main'
        - $ref: '#/components/parameters/Status'
        - $ref: '#/components/parameters/InPlay'
        - $ref: '#/components/parameters/Bookmakers'
        - $ref: '#/components/parameters/Reference'
        - $ref: '#/components/parameters/Method'
        - $ref: '#/components/parameters/MaxAgeMS'
        - $ref: '#/components/parameters/Stake'
        - $ref: '#/components/parameters/After'
        - $ref: '#/components/parameters/Limit'
        - $ref: '#/components/parameters/Format'
        - $ref: '#/components/parameters/Depth'
      responses:
        '200':
          description: A page of markets
          content:
            application/json:
              schema:
                type: object
                required: [markets, next]
                properties:
                  markets: {type: array, items: {$ref: '#/components/schemas/ComparedMarket'}}
                  next: {$ref: '#/components/schemas/Next'}
        '400': {$ref: '#/components/responses/BadRequest'}
        '401': {$ref: '#/components/responses/Unauthorized'}
        '403': {$ref: '#/components/responses/Forbidden'}
        '429': {$ref: '#/components/responses/TooManyRequests'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /v1/opportunities:
    get:
      operationId: listOpportunities
      tags: [Comparison]
      summary: List arbitrages and value bets
      description: Those in the canonical markets that pass every filter given, with the largest edge first. Prices can move between pages.
      parameters:
        - $ref: '#/components/parameters/Market'
        - $ref: '#/components/parameters/Feed'
        - $ref: '#/components/parameters/Sport'
        - $ref: '#/components/parameters/Event'
        - $ref: '#/components/parameters/League'
        - $ref: '#/components/parameters/MarketType'
        - $ref: '#/components/parameters/Stat'
        - $ref: '#/components/parameters/Period'
        - $ref: '#/components/parameters/Main'
        - $ref: '#/components/parameters/Status'
        - $ref: '#/components/parameters/InPlay'
        - $ref: '#/components/parameters/Bookmakers'
        - $ref: '#/components/parameters/Reference'
        - $ref: '#/components/parameters/Method'
        - $ref: '#/components/parameters/MaxAgeMS'
        - $ref: '#/components/parameters/Stake'
        - $ref: '#/components/parameters/Kind'
        - $ref: '#/components/parameters/MinEdge'
        - $ref: '#/components/parameters/Outliers'
        - $ref: '#/components/parameters/After'
        - $ref: '#/components/parameters/Limit'
        - $ref: '#/components/parameters/Format'
        - $ref: '#/components/parameters/Depth'
      responses:
        '200':
          description: A page of opportunities
          content:
            application/json:
              schema:
                type: object
                required: [opportunities, next]
                properties:
                  opportunities: {type: array, items: {$ref: '#/components/schemas/Opportunity'}}
                  next: {$ref: '#/components/schemas/Next'}
        '400': {$ref: '#/components/responses/BadRequest'}
        '401': {$ref: '#/components/responses/Unauthorized'}
        '403': {$ref: '#/components/responses/Forbidden'}
        '429': {$ref: '#/components/responses/TooManyRequests'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /v1/events/{id}/lines:
    get:
      operationId: getLines
      tags: [Events]
      summary: Get the history of an event's main lines
      description: Each bookmaker's main moneyline, spread and total over time, with its opening and closing line and price.
      parameters:
        - {name: id, in: path, required: true, description: 'The event''s `id`, percent-encoded', schema: {type: string}}
        - $ref: '#/components/parameters/Format'
        - $ref: '#/components/parameters/Bookmaker'
        - {name: market_types, in: query, description: Any of these types, schema: {type: array, items: {type: string, enum: [moneyline, spread, total]}}}
        - {name: from, in: query, description: 'The first time wanted, in Unix milliseconds or RFC 3339', schema: {type: string}, example: '2026-12-25T15:00:00Z'}
        - {name: to, in: query, description: The last time wanted, schema: {type: string}}
        - name: every
          in: query
          description: Milliseconds, or a duration. Keeps the last point of each interval, and any that changes more than prices
          schema: {type: string}
          example: 10s
        - {name: limit, in: query, description: So many of the first points, schema: {type: integer, minimum: 1, maximum: 10000, default: 1000}}
        - {name: after, in: query, description: The `next` of the page before, schema: {$ref: '#/components/schemas/Position'}}
        - {name: last, in: query, description: 'So many of the newest points, in place of `limit`', schema: {type: integer, minimum: 1, maximum: 10000}}
      responses:
        '200':
          description: The main lines, each with a page of points
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Lines'}
        '400': {$ref: '#/components/responses/BadRequest'}
        '401': {$ref: '#/components/responses/Unauthorized'}
        '403': {$ref: '#/components/responses/Forbidden'}
        '404': {$ref: '#/components/responses/NotFound'}
        '414': {$ref: '#/components/responses/TooLarge'}
        '429': {$ref: '#/components/responses/TooManyRequests'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /v1/check:
    post:
      operationId: check
      tags: [Bets]
      summary: Check a bet
      description: |
        The market's writer answers from what it has on disk, after all that it had already received. **Take anything but
        `"accepted":true` as a refusal**, errors included. A token needs the right to check.
      requestBody:
        required: true
        description: Up to 64 KiB
        content:
          application/json:
            schema: {$ref: '#/components/schemas/Check'}
            examples:
              single:
                summary: The price that the customer saw
                value: {market: 'acme:m1', selection: h, price: '2.5', revision: 1798171200009120, ref: bet-4711}
              double:
                summary: Two legs, at these prices or better
                value:
                  policy: better
                  format: fractional
                  legs:
                    - {market: 'acme:m1', selection: h, price: 3/2, revision: 1798171200009120}
                    - {market: 'acme:m2', selection: over, price: 10/11, revision: 1798171200008004}
      responses:
        '200':
          description: The verdict, whether or not it accepts
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Verdict'}
              examples:
                accepted:
                  value: {accepted: true, reason: ok, revision: 1798171200009120, price: '2.5', bet_delay_ms: 0}
                refused:
                  value: {accepted: false, reason: price_changed, revision: 1798171200009377, price: '2.4', bet_delay_ms: 0}
        '400': {$ref: '#/components/responses/BadRequest'}
        '401': {$ref: '#/components/responses/Unauthorized'}
        '403': {$ref: '#/components/responses/Forbidden'}
        '413': {$ref: '#/components/responses/TooLarge'}
        '429': {$ref: '#/components/responses/TooManyRequests'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /v1/results:
    get:
      operationId: listResults
      tags: [Bets]
      summary: Read the results log
      description: |
        Results, corrections and rollbacks, oldest first and in each shard's order. Poll with `next`, on any gateway, to see each
        exactly once. Without `after` it starts at the oldest kept. A page can be short or empty before the end, which you have
        reached when `next` is the `after` that you sent.
      parameters:
        - $ref: '#/components/parameters/After'
        - $ref: '#/components/parameters/Limit'
      responses:
        '200':
          description: A page of results
          content:
            application/json:
              schema:
                type: object
                required: [results, next]
                properties:
                  results: {type: array, items: {$ref: '#/components/schemas/Result'}}
                  next: {type: string, description: The cursor from which to go on. It is always set}
        '400': {$ref: '#/components/responses/BadRequest'}
        '401': {$ref: '#/components/responses/Unauthorized'}
        '403': {$ref: '#/components/responses/Forbidden'}
        '410':
          description: Results that follow the cursor are past the retention, and have been deleted
          content:
            application/problem+json:
              schema: {$ref: '#/components/schemas/Problem'}
        '429': {$ref: '#/components/responses/TooManyRequests'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /v1/cuts/{shard}:
    get:
      operationId: getStanding
      tags: [Cuts]
      summary: See how far a replica has got
      parameters:
        - $ref: '#/components/parameters/Shard'
      responses:
        '200':
          description: The gateway's replica of that shard
          content:
            application/json:
              schema:
                type: object
                required: [instance, position, loading]
                properties:
                  instance: {type: string, description: 'Names this replica, as in an order to reload'}
                  position: {$ref: '#/components/schemas/Position'}
                  loading: {type: boolean, description: It is loading the writer's state}
              example: {instance: K7Q2M4XWJ3, position: 1798171200009120, loading: false}
        '400': {$ref: '#/components/responses/BadRequest'}
        '401': {$ref: '#/components/responses/Unauthorized'}
        '403': {$ref: '#/components/responses/Forbidden'}
        '404': {$ref: '#/components/responses/NotFound'}
        '429': {$ref: '#/components/responses/TooManyRequests'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /v1/cuts/{shard}/{position}:
    get:
      operationId: getCut
      tags: [Cuts]
      summary: Download a cut
      description: An operator makes the cut at the writer, and it is kept for 5 minutes at most. A token must have all feeds and sports.
      parameters:
        - $ref: '#/components/parameters/Shard'
        - {name: position, in: path, required: true, description: The cut's position, schema: {$ref: '#/components/schemas/Position'}}
      responses:
        '200':
          description: |
            JSON lines, each of this schema: a header, the quotes in order of ID, and a trailer, without which the download
            is incomplete. Odds are fractional, and `expires_at` is 0.
          content:
            application/x-ndjson:
              schema:
                oneOf:
                  - $ref: '#/components/schemas/CutHeader'
                  - $ref: '#/components/schemas/Quote'
                  - $ref: '#/components/schemas/CutTrailer'
        '400': {$ref: '#/components/responses/BadRequest'}
        '401': {$ref: '#/components/responses/Unauthorized'}
        '403': {$ref: '#/components/responses/Forbidden'}
        '404': {$ref: '#/components/responses/NotFound'}
        '429': {$ref: '#/components/responses/TooManyRequests'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /v1/access:
    get:
      operationId: getAccess
      tags: [Gateway]
      summary: See what your token may do
      responses:
        '200':
          description: The caller's rights
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Access'}
        '400': {$ref: '#/components/responses/BadRequest'}
        '401': {$ref: '#/components/responses/Unauthorized'}
        '403': {$ref: '#/components/responses/Forbidden'}
        '429': {$ref: '#/components/responses/TooManyRequests'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /v1/replay:
    get:
      operationId: getReplay
      tags: [Gateway]
      summary: See how far a replay has played
      description: Only a gateway made by `oddspine replay --serve` has this route.
      responses:
        '200':
          description: The replay's progress
          content:
            application/json:
              schema:
                type: object
                required: [state, position, time]
                properties:
                  state: {type: string, enum: [loading, waiting, playing, ended]}
                  position: {$ref: '#/components/schemas/Position'}
                  time: {$ref: '#/components/schemas/Time', description: The moment in the past that it shows}
              example: {state: playing, position: 1798171200009120, time: 1798171200004}
        '400': {$ref: '#/components/responses/BadRequest'}
        '403': {$ref: '#/components/responses/Forbidden'}
        '404': {$ref: '#/components/responses/NotFound'}

  /:
    get:
      operationId: getBoard
      tags: [Gateway]
      summary: Open the board
      security: []
      responses:
        '200':
          description: The live board, or an index of the routes if `Accept` starts with `application/json`
          content:
            text/html:
              schema: {type: string}
            application/json:
              schema: {type: object, additionalProperties: {type: string}}
              example: {service: oddspine, markets: /v1/markets, stream: /v1/stream}
        '400': {$ref: '#/components/responses/BadRequest'}
        '403': {$ref: '#/components/responses/Forbidden'}
        '429': {$ref: '#/components/responses/TooManyRequests'}

  /assets/{name}:
    get:
      operationId: getAsset
      tags: [Gateway]
      summary: Get one of the board's files
      security: []
      parameters:
        - {name: name, in: path, required: true, description: As the board names it, schema: {type: string}}
      responses:
        '200':
          description: A script, a style sheet or an image
          content:
            '*/*':
              schema: {type: string}
        '400': {$ref: '#/components/responses/BadRequest'}
        '403': {$ref: '#/components/responses/Forbidden'}
        '404': {$ref: '#/components/responses/NotFound'}
        '429': {$ref: '#/components/responses/TooManyRequests'}

  /openapi.yaml:
    get:
      operationId: getOpenAPI
      tags: [Gateway]
      summary: Get this document
      security: []
      responses:
        '200': {$ref: '#/components/responses/Document'}
        '400': {$ref: '#/components/responses/BadRequest'}
        '403': {$ref: '#/components/responses/Forbidden'}
        '429': {$ref: '#/components/responses/TooManyRequests'}

  /asyncapi.yaml:
    get:
      operationId: getAsyncAPI
      tags: [Gateway]
      summary: Get the description of the streams
      description: It refers to this document's schemas, so keep copies of the two in one folder.
      security: []
      responses:
        '200': {$ref: '#/components/responses/Document'}
        '400': {$ref: '#/components/responses/BadRequest'}
        '403': {$ref: '#/components/responses/Forbidden'}
        '429': {$ref: '#/components/responses/TooManyRequests'}

components:
  securitySchemes:
    bearer: {type: http, scheme: bearer, description: An API key or a JWT}
    apiKey: {type: apiKey, in: header, name: X-API-Key, description: 'The same token, in a header of its own'}
    accessToken: {type: apiKey, in: query, name: access_token, description: 'The same token, for an EventSource. URLs reach logs, so use a short-lived one'}

  parameters:
    MarketID: {name: id, in: path, required: true, description: 'The market''s ID, percent-encoded', schema: {type: string}, example: 'acme:m1'}
    Shard: {name: shard, in: path, required: true, description: The shard's name, schema: {type: string}, example: main}
    Format: {name: format, in: query, description: How to write prices, schema: {$ref: '#/components/schemas/Format'}}
    Depth: {name: depth, in: query, description: Levels on each side, schema: {$ref: '#/components/schemas/Depth'}}
    Market: {name: markets, in: query, description: Any of these markets, schema: {type: array, items: {type: string}}}
    Status: {name: status, in: query, description: Any of these statuses, schema: {type: array, items: {$ref: '#/components/schemas/Status'}}}
    Feed: {name: feeds, in: query, description: Any of these feeds, schema: {type: array, items: {type: string}}}
    Sport: {name: sports, in: query, description: Any of these sports, schema: {type: array, items: {type: string}}}
    Event: {name: events, in: query, description: 'Any of these events, by `id` or `provider_id`', schema: {type: array, items: {type: string}}}
    League: {name: leagues, in: query, description: Any of these leagues, schema: {type: array, items: {type: string}}}
    MarketType: {name: market_types, in: query, description: Any of these types, schema: {type: array, items: {type: string}}}
    Bookmaker: {name: bookmakers, in: query, description: 'Any of these, each `FEED` or `FEED/BOOKMAKER`', schema: {type: array, items: {type: string}}}
    Stat: {name: stats, in: query, description: Any of these statistics, schema: {type: array, items: {type: string}}}
    Period: {name: periods, in: query, description: Any of these periods. `full_time` is the whole game, schema: {type: array, items: {type: string}}}
    Main: {name: main, in: query, description: 'Only main lines, or only all else', schema: {type: boolean}}
    InPlay: {name: in_play, in: query, description: 'Only what is in play, or only what is not', schema: {type: boolean}}
    Canonical: {name: canonical, in: query, description: 'Only canonical markets, or only the providers'' own', schema: {type: boolean}}
    Bookmakers: {name: bookmakers, in: query, description: 'Offer only these sources'' prices. The fair price still uses all of them', schema: {$ref: '#/components/schemas/Venues'}}
    Reference: {name: reference, in: query, description: 'Take the fair price from the first of these that is usable and complete, in place of the consensus', schema: {$ref: '#/components/schemas/Venues'}}
    Method: {name: method, in: query, description: How to take a margin out, schema: {$ref: '#/components/schemas/Method'}}
    MaxAgeMS: {name: max_age_ms, in: query, description: A price that was confirmed longer ago is unusable, schema: {$ref: '#/components/schemas/MaxAgeMS'}}
    Stake: {name: stake, in: query, description: Price this stake by walking each ladder, schema: {$ref: '#/components/schemas/Amount'}}
    Kind: {name: kind, in: query, description: Only opportunities of this kind, schema: {$ref: '#/components/schemas/OpportunityKind'}}
    MinEdge: {name: min_edge, in: query, description: 'The least edge, such as 0.02 for 2%', schema: {$ref: '#/components/schemas/Amount'}}
    Outliers: {name: outliers, in: query, description: Also list the opportunities that rest on an outlier, schema: {type: boolean, default: false}}
    After: {name: after, in: query, description: The `next` of the page before, schema: {type: string}}
    Limit: {name: limit, in: query, description: The most on a page, schema: {type: integer, minimum: 1, maximum: 1000, default: 100}}

  responses:
    Document:
      description: The document
      content:
        application/yaml:
          schema: {type: string}
    BadRequest:
      description: A parameter or the body is wrong
      content:
        application/problem+json:
          schema: {$ref: '#/components/schemas/Problem'}
    Unauthorized:
      description: The token is missing, forged or expired
      headers:
        WWW-Authenticate: {required: true, schema: {type: string}, example: Bearer realm="oddspine"}
      content:
        application/problem+json:
          schema: {$ref: '#/components/schemas/Problem'}
    Forbidden:
      description: The token lacks the right, the page's `Origin` is not allowed, or a replay was asked for a check
      content:
        application/problem+json:
          schema: {$ref: '#/components/schemas/Problem'}
    NotFound:
      description: There is no such thing, or none within the token's feeds and sports
      content:
        application/problem+json:
          schema: {$ref: '#/components/schemas/Problem'}
    TooLarge:
      description: The request is over 64 KiB
      content:
        application/problem+json:
          schema: {$ref: '#/components/schemas/Problem'}
    TooManyRequests:
      description: This address has made too many requests or connections
      headers:
        Retry-After: {$ref: '#/components/headers/RetryAfter'}
      content:
        application/problem+json:
          schema: {$ref: '#/components/schemas/Problem'}
    Unavailable:
      description: The gateway is loading or full, or something that it depends on did not answer in time
      headers:
        Retry-After: {$ref: '#/components/headers/RetryAfter'}
      content:
        application/problem+json:
          schema: {$ref: '#/components/schemas/Problem'}

  headers:
    RetryAfter: {required: true, description: Seconds to wait, schema: {type: integer, minimum: 1}}

  schemas:
    Quote:
      description: One market at one revision
      allOf:
        - $ref: '#/components/schemas/Description'
        - type: object
          required: [market, revision, generation, status, reasons, in_play, feed, epoch, seq, event_time, ingest_time, expires_at,
            bet_delay_ms, selections]
          properties:
            market: {$ref: '#/components/schemas/MarketID'}
            revision: {$ref: '#/components/schemas/Position', description: That of the input that last changed the quote}
            generation: {type: integer, format: int64, minimum: 0, description: Rises when the market is rebuilt from a snapshot}
            status: {$ref: '#/components/schemas/Status'}
            reasons: {$ref: '#/components/schemas/Reasons'}
            in_play: {type: boolean}
            feed: {type: string, description: 'Whose prices these are, and which entry of a heartbeat renews them. A canonical market''s can change'}
            epoch: {type: integer, minimum: 0, description: The run of the provider's numbering that the input was in}
            seq: {type: integer, minimum: 0, description: The input's number in that run}
            event_time: {$ref: '#/components/schemas/Time', description: The provider's time for the input}
            ingest_time: {$ref: '#/components/schemas/Time', description: When the input reached us}
            expires_at: {$ref: '#/components/schemas/Time', description: 'When the prices run out, on the gateway''s clock. Renewing it makes no revision'}
            bet_delay_ms: {type: integer, format: int64, description: How long the provider holds a bet before it takes it}
            updated_at: {$ref: '#/components/schemas/Time', description: When a polled provider last confirmed the prices}
            total_matched: {$ref: '#/components/schemas/Amount', description: How much has been traded on the whole market}
            selections: {type: array, description: In display order, items: {$ref: '#/components/schemas/Selection'}}
      examples:
        - market: 'acme:m1'
          revision: 1798171200009120
          generation: 1
          status: open
          reasons: []
          in_play: false
          feed: acme
          epoch: 7
          seq: 42
          event_time: 1798171200000
          ingest_time: 1798171200004
          expires_at: 1798171203000
          bet_delay_ms: 0
          name: Match odds
          market_type: moneyline
          size_unit: GBP
          event: {id: 'acme:e1', provider_id: e1, sport: soccer, league: EFL, name: Leeds v Hull, home: Leeds, away: Hull, start: 1798210800000}
          selections:
            - {id: h, name: Leeds, status: active, back: [['2.5', '100'], ['2.48', '20.5']], lay: [['2.52', '8']], last: '2.5', volume: '310.2'}
            - {id: a, name: Hull, status: active, back: [['2.9', '40']], lay: []}
    Description:
      description: What a market is, as its quote and its results both say
      type: object
      required: [name, market_type, size_unit, event]
      properties:
        recorded: {$ref: '#/components/schemas/Recorded'}
        source: {type: string, description: 'On a canonical market: the market that it follows, or `FEED:EVENT` where there is one for each team or runner'}
        canonical: {type: string, description: 'On a provider''s market: the canonical market that it is a source of'}
        behind_play: {type: boolean, description: "On a source whose prices are from before the start, although its game is known to be in play. No canonical market follows it, and it gives no best price"}
        name: {type: string}
        market_type: {type: string, examples: [moneyline, spread, total]}
        canonical_type: {type: string, description: 'Oddspine''s type for the bet, where `market_type` is the provider''s own word for it'}
        line: {$ref: '#/components/schemas/Line'}
        period: {$ref: '#/components/schemas/Period'}
        stat: {$ref: '#/components/schemas/Stat'}
        participant: {$ref: '#/components/schemas/Participant'}
        main: {$ref: '#/components/schemas/Main'}
        bookmaker: {$ref: '#/components/schemas/Bookmaker'}
        bookmaker_name: {type: string, examples: [DraftKings]}
        link: {type: string, description: The provider's page for the market}
        fee: {$ref: '#/components/schemas/Fee'}
        rules: {$ref: '#/components/schemas/Rules'}
        winners: {type: integer, description: How many selections win}
        each_way_divisor: {$ref: '#/components/schemas/Amount', description: Divides the odds for the place part of an each-way bet}
        size_unit: {type: string, description: 'Of sizes and volumes, or empty', examples: [GBP]}
        result_incomplete: {type: boolean, description: The result lacks a factor that decides what a winner pays}
        certainty: {type: integer, description: How sure the provider is of a result}
        cancels:
          description: Spans of time in which the provider has cancelled bets. One that lacks an end is open on that side
          type: array
          items:
            type: object
            properties:
              start: {$ref: '#/components/schemas/Time'}
              end: {$ref: '#/components/schemas/Time'}
        event: {$ref: '#/components/schemas/Event'}
    Figures:
      description: A selection's numbers besides its ladders
      type: object
      properties:
        last: {$ref: '#/components/schemas/Price', description: The last price traded}
        volume: {$ref: '#/components/schemas/Amount', description: How much has been traded}
        sp: {$ref: '#/components/schemas/Price', description: The starting price}
        projected_sp: {$ref: '#/components/schemas/Price', description: The starting price that the provider expects}
        void_factor: {$ref: '#/components/schemas/Amount', description: The share of a stake that is returned}
        dead_heat_factor: {$ref: '#/components/schemas/Amount', description: The share of a stake that wins}
        adjustment_factor: {$ref: '#/components/schemas/Amount', description: The reduction of other prices if this runner is removed}
    Event:
      description: The game or race that a market is about. What the provider does not say is empty or absent
      type: object
      required: [id, provider_id, sport, league, name]
      properties:
        id: {type: string, description: The same for all markets of one matched event}
        provider_id: {type: string}
        sport: {type: string}
        league: {type: string}
        name: {type: string}
        home: {type: string}
        away: {type: string}
        start: {$ref: '#/components/schemas/Time'}
        date: {type: string, description: The local day of an event whose time is not known, examples: ['2026-08-15']}
        venue: {type: string}
        country: {type: string}
        race: {type: string, description: Tells the races apart where the provider's event is a whole meeting}
        score: {type: string}
        clock: {type: string}
    Selection:
      description: One outcome of a market. Its figures are present if the provider gives them
      allOf:
        - $ref: '#/components/schemas/Figures'
        - type: object
          required: [id, name, status, back, lay]
          properties:
            id: {type: string}
            name: {type: string}
            key: {type: string, description: The ID of the same selection in the canonical market, examples: [home, over]}
            status: {$ref: '#/components/schemas/SelectionStatus'}
            back: {$ref: '#/components/schemas/Ladder', description: 'What a customer can take, highest odds first'}
            lay: {$ref: '#/components/schemas/Ladder', description: Lowest odds first}
    Ladder:
      description: Levels, best first
      type: array
      items:
        description: A price and the size on offer at it. A bookmaker's one price has the size `null`
        type: array
        minItems: 2
        maxItems: 2
        items: {type: [string, 'null']}
      examples:
        - [['2.5', '100'], ['2.48', '20.5']]
        - [['1.91', null]]
    Status:
      description: A suspended market still shows its prices. A closed one can change again, as when a result is corrected
      type: string
      enum: [open, suspended, closed]
    SelectionStatus:
      type: string
      enum: [active, suspended, removed, won, placed, lost, void]
    Reasons:
      description: |
        Why a market is not open.

        | Reason | Cause |
        |---|---|
        | `provider` | The provider has not opened it |
        | `absent` | The provider no longer lists it |
        | `gap` | Messages are missing |
        | `stale` | The feed is silent or late |
        | `disconnected`, `restart` | No snapshot has come since the link was lost, or since the writer started |
        | `mismatch` | A checksum differs, or the book is crossed |
        | `invalid` | The provider sent a value that makes no sense |
        | `operator` | An operator holds it |
      type: array
      items: {type: string, enum: [provider, absent, gap, stale, disconnected, restart, mismatch, invalid, operator]}
    MarketID:
      description: The feed's name, a colon and the provider's ID. A canonical market, which follows one such at a time, starts with `c:`
      type: string
      examples: ['acme:m1']
    Position:
      description: The number of an input in its shard, and so a revision. It rises, though not by one, and is exact as a JavaScript number
      type: integer
      format: int64
      minimum: 0
      maximum: 9007199254740991
    Time: {type: integer, format: int64, description: Unix milliseconds}
    Price:
      description: Odds in the format asked for. Fractions are exact, and all else is rounded half up to six places
      type: string
      pattern: '^([+-]?[0-9]+(\.[0-9]+)?|[0-9]+/[0-9]+)$'
      examples: ['1.909091', '-110', 10/11, '0.52381']
    Amount: {type: string, pattern: '^[0-9]+(\.[0-9]+)?$', examples: ['20.5']}
    PriceOrNull:
      oneOf:
        - $ref: '#/components/schemas/Price'
        - type: 'null'
    AmountOrNull:
      oneOf:
        - $ref: '#/components/schemas/Amount'
        - type: 'null'
    Line: {type: string, description: The handicap or total, examples: ['-1.5']}
    Period: {type: string, description: The part of the game that counts. Absent for all of it, examples: [first_half]}
    Stat: {type: string, description: 'What is counted, if not the game''s own score', examples: [corners, strikeouts]}
    Participant: {type: string, description: 'Whose count it is: a player''s name, `home` or `away`'}
    Main: {type: boolean, description: 'On a bookmaker''s main line of a spread or total, and on the canonical market of the line that most sources have as theirs'}
    Bookmaker: {type: string, description: 'Whose price it is, where one feed carries several', examples: [draftkings]}
    Recorded: {type: boolean, description: 'The feed plays a recording, so the prices are from the past, whatever their status'}
    Fee:
      description: '`commission` takes the rate''s share of net winnings. `per_contract` adds rate × q × (1 − q) to a contract that costs q'
      type: object
      required: [model, rate]
      properties:
        model: {type: string, enum: [commission, per_contract]}
        rate: {$ref: '#/components/schemas/Amount'}
    Rules:
      description: The ways in which the venue is known to settle unusually
      type: array
      items: {type: string, enum: [tie_half, absent_fair_price, retirement_stands]}
    Format: {type: string, enum: [decimal, american, fractional, probability], default: decimal}
    Depth:
      description: From 1 to 1,000, or `all`. The default is the gateway's setting, and you get no more than the writer serves
      type: string
      pattern: '^(all|[1-9][0-9]{0,2}|1000)$'
    View: {type: string, enum: [quotes, compare, opportunities], default: quotes}
    Venues: {type: array, description: Each is `FEED` or `FEED/BOOKMAKER`, maxItems: 256, items: {type: string}}
    Method: {type: string, enum: [multiplicative, power, shin], default: multiplicative}
    MaxAgeMS: {type: integer, format: int64, minimum: 1, maximum: 31536000000}
    OpportunityKind: {type: string, enum: [arbitrage, value]}
    IntervalMS: {type: integer, minimum: 0, maximum: 60000, default: 0}
    Next: {type: [string, 'null'], description: 'What to pass as `after` for the next page, or `null` on the last'}

    History:
      type: object
      required: [market, selections, points, next]
      properties:
        market: {$ref: '#/components/schemas/MarketID'}
        selections:
          description: All that the market has had in the time kept
          type: array
          items:
            type: object
            required: [id, name]
            properties:
              id: {type: string}
              name: {type: string}
        opening: {$ref: '#/components/schemas/Point', description: 'The first point with an open price, whatever the range'}
        opening_unknown: {type: boolean, description: Set in place of `opening` if the market may have opened before a takeover}
        closing: {$ref: '#/components/schemas/Point', description: 'The last such point before play, once the market has gone in play or closed. One that was withdrawn before its start has none'}
        previous: {$ref: '#/components/schemas/Point', description: The point before the first of `points`}
        points: {type: array, description: Oldest first. Each holds until the next, items: {$ref: '#/components/schemas/Point'}}
        next: {type: [integer, 'null'], format: int64, description: 'What to pass as `after` for the next page, or `null` on the last'}
      examples:
        - market: 'acme:m1'
          selections: [{id: h, name: Leeds}]
          points:
            - time: 1798171200004
              revision: 1798171200009120
              status: open
              reasons: []
              in_play: false
              selections: [{id: h, status: active, back: '2.5', lay: null}]
          next: null
    Lines:
      type: object
      required: [event, lines]
      properties:
        event: {type: string}
        lines:
          type: array
          items:
            type: object
            required: [feed, market_type, market, selections, points, next]
            properties:
              feed: {type: string}
              bookmaker: {$ref: '#/components/schemas/Bookmaker'}
              bookmaker_name: {type: string}
              market_type: {type: string, description: '`moneyline`, `spread` or `total`'}
              period: {type: string}
              stat: {type: string}
              market: {$ref: '#/components/schemas/MarketID', description: The last market that was the main one}
              selections: {$ref: '#/components/schemas/History/properties/selections'}
              opening: {$ref: '#/components/schemas/Point', description: 'The first line and price, whatever the range'}
              opening_unknown: {$ref: '#/components/schemas/History/properties/opening_unknown'}
              closing: {$ref: '#/components/schemas/Point', description: 'The last before play, unless it was withdrawn before the start'}
              previous: {$ref: '#/components/schemas/Point', description: The point before the first of `points`}
              points: {type: array, description: Oldest first. Each holds until the next, items: {$ref: '#/components/schemas/Point'}}
              next: {type: [integer, 'null'], format: int64, description: 'What to pass as `after` for more of this line, or `null`'}
    Point:
      description: A market's state and best prices from some time on
      type: object
      required: [time, revision, status, reasons, in_play, selections]
      properties:
        time: {$ref: '#/components/schemas/Time'}
        revision: {$ref: '#/components/schemas/Position'}
        status: {$ref: '#/components/schemas/Status'}
        reasons: {$ref: '#/components/schemas/Reasons'}
        in_play: {type: boolean}
        line: {$ref: '#/components/schemas/Line'}
        source: {type: string, description: 'What a canonical market followed, or the market that was the main line'}
        sport: {type: string, description: The event's sport at that time}
        selections:
          type: array
          items:
            type: object
            required: [id, status, back, lay]
            properties:
              id: {type: string}
              status: {$ref: '#/components/schemas/SelectionStatus'}
              back: {$ref: '#/components/schemas/PriceOrNull'}
              lay: {$ref: '#/components/schemas/PriceOrNull'}
              last: {$ref: '#/components/schemas/Price'}

    EventSummary:
      type: object
      required: [id, name, sport, league, in_play, feeds, market_count, canonical_count]
      properties:
        id: {type: string}
        name: {type: string}
        sport: {type: string}
        league: {type: string}
        home: {type: string}
        away: {type: string}
        start: {$ref: '#/components/schemas/Time'}
        in_play: {type: boolean, description: One of its markets is in play}
        feeds: {type: array, items: {type: string}}
        market_count: {type: integer, description: 'All its markets, closed and canonical ones included'}
        canonical_count: {type: integer}
      examples:
        - {id: 'c:main:soccer.leeds.hull.20261225T1500', name: Leeds v Hull, sport: soccer, league: EFL, home: Leeds, away: Hull,
          start: 1798210800000, in_play: false, feeds: [acme, zenith], market_count: 4, canonical_count: 1}
    Comparison:
      type: object
      required: [event, markets, other_markets, next]
      properties:
        event: {$ref: '#/components/schemas/EventSummary'}
        markets: {type: array, items: {$ref: '#/components/schemas/ComparedMarket'}}
        other_markets: {type: array, description: Those that are neither canonical nor a source, items: {$ref: '#/components/schemas/MarketID'}}
        next: {$ref: '#/components/schemas/Next'}
    ComparedMarket:
      description: A canonical market, read with its sources at one moment
      allOf:
        - $ref: '#/components/schemas/Standing'
        - type: object
          required: [market, name, market_type, source, best_margin, sources, selections]
          properties:
            market: {$ref: '#/components/schemas/MarketID'}
            name: {type: string}
            market_type: {type: string}
            line: {$ref: '#/components/schemas/Line'}
            period: {$ref: '#/components/schemas/Period'}
            stat: {$ref: '#/components/schemas/Stat'}
            participant: {$ref: '#/components/schemas/Participant'}
            main: {$ref: '#/components/schemas/Main'}
            event: {$ref: '#/components/schemas/EventDetails', description: Absent in the reply for one event}
            source: {type: string, description: The one that it follows}
            best_margin: {$ref: '#/components/schemas/Margin', description: 'Of the best back prices. Below zero, backing every selection shows a profit'}
            sources: {type: array, items: {$ref: '#/components/schemas/ComparedSource'}}
            selections: {type: array, items: {$ref: '#/components/schemas/ComparedSelection'}}
    ComparedSource:
      description: One provider's version of a canonical market
      allOf:
        - $ref: '#/components/schemas/Standing'
        - type: object
          required: [source, markets, size_unit, margin, outlier]
          properties:
            source: {type: string}
            markets: {type: array, description: 'One, or one for each team or runner', items: {$ref: '#/components/schemas/MarketID'}}
            bookmaker: {$ref: '#/components/schemas/Bookmaker'}
            bookmaker_name: {type: string}
            updated_at: {$ref: '#/components/schemas/Time', description: When a polled provider last confirmed all of its prices}
            rules: {$ref: '#/components/schemas/Rules'}
            size_unit: {type: string}
            margin: {$ref: '#/components/schemas/Margin'}
            outlier: {type: boolean, description: It is over 10 points of probability from the median of at least three others. The consensus leaves it out}
    ComparedSelection:
      type: object
      required: [id, name, status, best_back, best_lay, best_net, fair, prices]
      properties:
        id: {type: string}
        name: {type: string}
        status: {$ref: '#/components/schemas/SelectionStatus'}
        best_back: {$ref: '#/components/schemas/Best'}
        best_lay: {$ref: '#/components/schemas/Best'}
        best_net: {$ref: '#/components/schemas/Best', description: The back price that pays most after fees}
        fair:
          oneOf:
            - $ref: '#/components/schemas/Fair'
            - type: 'null'
        prices: {type: array, description: One for each source that has the selection, items: {$ref: '#/components/schemas/SourcePrices'}}
    Standing:
      type: object
      required: [feed, status, reasons, revision, expires_at, usable]
      properties:
        feed: {type: string}
        status: {$ref: '#/components/schemas/Status'}
        reasons: {$ref: '#/components/schemas/Reasons'}
        revision: {$ref: '#/components/schemas/Position'}
        expires_at: {$ref: '#/components/schemas/Time'}
        usable: {type: boolean, description: It is open and has not expired}
        recorded: {$ref: '#/components/schemas/Recorded'}
    Origin:
      description: Where a price is from, with all that a check of it needs
      type: object
      required: [source, market, selection, revision]
      properties:
        source: {type: string}
        market: {$ref: '#/components/schemas/MarketID'}
        selection: {type: string}
        revision: {$ref: '#/components/schemas/Position'}
    Best:
      description: The best usable price on one side, or `null`. A tie goes to the first source
      oneOf:
        - allOf:
            - $ref: '#/components/schemas/Origin'
            - type: object
              required: [price, size]
              properties:
                price: {$ref: '#/components/schemas/Price'}
                size: {$ref: '#/components/schemas/AmountOrNull'}
                net: {$ref: '#/components/schemas/Price', description: Only in `best_net`}
        - type: 'null'
      examples:
        - {source: 'acme:m1', market: 'acme:m1', selection: h, revision: 1798171200009120, price: '2.6', size: null}
    SourcePrices:
      allOf:
        - $ref: '#/components/schemas/Origin'
        - type: object
          required: [status, usable, back, lay, probabilities, net, edge]
          properties:
            net: {$ref: '#/components/schemas/PriceOrNull', description: The back price after fees}
            edge: {type: [string, 'null'], description: 'The fair probability × `net` − 1, against a consensus that leaves this source out', examples: ['-0.04210526']}
            status: {$ref: '#/components/schemas/SelectionStatus'}
            usable: {type: boolean}
            back: {$ref: '#/components/schemas/Ladder'}
            lay: {$ref: '#/components/schemas/Ladder'}
            probabilities:
              description: The chance that is left when the source's margin is taken out, by three methods, or `null` if it has no margin
              type: [object, 'null']
              required: [multiplicative, power, shin]
              properties:
                multiplicative: {type: string}
                power: {type: string}
                shin: {type: string}
              examples:
                - {multiplicative: '0.37202596', power: '0.37298440', shin: '0.37299406'}
    Margin:
      description: The sum of 1/price over the back prices, less 1. It is `null` unless every selection has a usable one
      type: [string, 'null']
      examples: ['0.03384019']
    Fair:
      description: A selection's chance with no margin, and the price that goes with it
      type: object
      required: [probability, price]
      properties:
        probability: {$ref: '#/components/schemas/Amount'}
        price: {$ref: '#/components/schemas/Price'}
      examples:
        - {probability: '0.52', price: '1.923077'}
    EventDetails:
      description: The game or race of a canonical market
      type: object
      required: [id, name, sport, league, in_play]
      properties:
        id: {type: string}
        name: {type: string}
        sport: {type: string}
        league: {type: string}
        home: {type: string}
        away: {type: string}
        start: {$ref: '#/components/schemas/Time'}
        score: {type: string}
        in_play: {type: boolean}
    Opportunity:
      description: An arbitrage or a value bet in one canonical market
      type: object
      required: [id, kind, market, name, market_type, event, edge, legs, since, expires_at, feeds]
      properties:
        id: {type: string, description: It stays the same while the prices move}
        kind: {$ref: '#/components/schemas/OpportunityKind'}
        market: {$ref: '#/components/schemas/MarketID'}
        name: {type: string}
        market_type: {type: string}
        line: {$ref: '#/components/schemas/Line'}
        period: {$ref: '#/components/schemas/Period'}
        stat: {$ref: '#/components/schemas/Stat'}
        participant: {$ref: '#/components/schemas/Participant'}
        main: {$ref: '#/components/schemas/Main'}
        event: {$ref: '#/components/schemas/EventDetails'}
        edge: {$ref: '#/components/schemas/Amount', description: 'The profit as a share of the stake, after fees and if there is no push. A value bet''s is expected, not certain'}
        fair: {$ref: '#/components/schemas/Fair', description: What a value bet is measured against}
        legs: {type: array, minItems: 1, items: {$ref: '#/components/schemas/Leg'}}
        max_stake: {$ref: '#/components/schemas/Amount', description: 'The whole stake that the legs'' sizes have room for. Absent if none states a size, or their units differ'}
        stake_unit: {type: string, description: That of `max_stake`}
        rules_differ: {type: boolean, description: The legs' venues are known to settle differently}
        push: {type: boolean, description: A result can return the stakes}
        outlier: {type: boolean, description: It rests on an outlier}
        recorded: {$ref: '#/components/schemas/Recorded'}
        since: {$ref: '#/components/schemas/Time', description: Since when it is known to have been there}
        expires_at: {$ref: '#/components/schemas/Time', description: 'When the first of its prices runs out. On a stream, go by `feeds` and `stale_at` instead'}
        feeds: {$ref: '#/components/schemas/RenewedBy'}
        stale_at: {$ref: '#/components/schemas/StaleAt'}
    Leg:
      description: One bet of an opportunity. Its `market`, `selection`, `side`, `price` and `revision` make a check
      allOf:
        - $ref: '#/components/schemas/Origin'
        - type: object
          required: [key, name, side, price, net, share, size]
          properties:
            key: {type: string, description: The ID of the canonical selection}
            name: {type: string}
            side: {$ref: '#/components/schemas/Side'}
            price: {$ref: '#/components/schemas/Price', description: 'The best price, or with `stake` the worst that the stake reaches'}
            net: {$ref: '#/components/schemas/Price', description: The mean price after fees}
            share: {$ref: '#/components/schemas/Amount', description: Its part of the stake. That of a lay is its liability}
            size: {$ref: '#/components/schemas/AmountOrNull', description: What is on offer at `price`}
            size_unit: {type: string}
            bookmaker: {$ref: '#/components/schemas/Bookmaker'}
            bookmaker_name: {type: string}
            updated_at: {$ref: '#/components/schemas/Time', description: When a polled provider last confirmed the price}
            rules: {$ref: '#/components/schemas/Rules'}
            link: {type: string, description: The provider's page for the market}
    RenewedBy: {type: array, description: 'The feeds whose prices it rests on. On a stream it is usable only while heartbeats renew each of them', items: {type: string}}
    StaleAt: {type: integer, format: int64, description: 'With `max_age_ms`, when one of its prices becomes too old, in Unix milliseconds'}

    Check:
      description: One bet, or a multiple
      oneOf:
        - allOf:
            - $ref: '#/components/schemas/Bet'
            - type: object
              properties:
                ref: {$ref: '#/components/schemas/Ref'}
                meta: {$ref: '#/components/schemas/Meta'}
                wait: {$ref: '#/components/schemas/Wait'}
        - type: object
          description: Accepted only if every leg is. No two may be in one market. `side`, `format` and `policy` are the legs' defaults
          required: [legs]
          properties:
            legs: {type: array, minItems: 1, maxItems: 64, items: {$ref: '#/components/schemas/Bet'}}
            side: {$ref: '#/components/schemas/Side'}
            format: {$ref: '#/components/schemas/Format'}
            policy: {$ref: '#/components/schemas/Policy'}
            ref: {$ref: '#/components/schemas/Ref'}
            meta: {$ref: '#/components/schemas/Meta'}
            wait: {$ref: '#/components/schemas/Wait'}
    Bet:
      type: object
      required: [market, selection]
      properties:
        market: {$ref: '#/components/schemas/MarketID'}
        selection: {type: string}
        revision: {$ref: '#/components/schemas/Position', description: That of the quote that the customer saw. Without it the check is stale}
        side: {$ref: '#/components/schemas/Side'}
        price: {type: [string, number], description: 'What the customer saw, in `format`. Only the policy `any` needs none'}
        format: {$ref: '#/components/schemas/Format'}
        policy: {$ref: '#/components/schemas/Policy'}
        size: {type: [string, number], description: So much must be on offer}
    Side: {type: string, enum: [back, lay], default: back}
    Policy:
      description: '`exact` takes that price at any served level, `better` the best price if it is no worse, and `any` the best price'
      type: string
      enum: [exact, better, any]
      default: exact
    Result:
      description: How a market stood when it was settled, or when that was corrected or rolled back. It has the market's whole description
      allOf:
        - $ref: '#/components/schemas/Description'
        - type: object
          required: [id, time, market, revision, supersedes, status, feed, selections]
          properties:
            id: {type: string, description: Names the entry for good}
            time: {$ref: '#/components/schemas/Time', description: When the writer learnt of it}
            market: {$ref: '#/components/schemas/MarketID'}
            revision: {$ref: '#/components/schemas/Position'}
            supersedes: {type: [string, 'null'], description: The `id` of the market's entry before this one}
            status: {$ref: '#/components/schemas/Status'}
            feed: {type: string}
            selections:
              description: All of them. After a rollback, none is settled
              type: array
              items:
                allOf:
                  - $ref: '#/components/schemas/Figures'
                  - type: object
                    required: [id, name, status]
                    properties:
                      id: {type: string}
                      name: {type: string}
                      key: {type: string, description: The ID of the same selection in the canonical market}
                      status: {$ref: '#/components/schemas/SelectionStatus'}
      examples:
        - id: 'acme:m1@1798171200009120'
          time: 1798171200004
          market: 'acme:m1'
          revision: 1798171200009120
          supersedes: null
          status: closed
          feed: acme
          name: Winner
          market_type: moneyline
          size_unit: GBP
          event: {id: 'acme:e1', provider_id: e1, sport: soccer, league: EFL, name: Leeds v Hull}
          selections:
            - {id: h, name: Leeds, status: won, dead_heat_factor: '0.5'}
    Meta:
      description: Up to 1 KiB of your own JSON, kept with a check that has a `ref`
    Wait:
      description: Judge now, wait out the market's bet delay, and judge again. The bet is accepted only if both pass
      type: boolean
    Ref:
      description: Up to 128 bytes of your own, such as a bet's ID. The check and its verdict are then on disk before the reply. It is no lock
      type: string
      maxLength: 128
    Verdict:
      description: On a multiple, `reason` is that of the first leg to be refused, and `bet_delay_ms` the longest
      allOf:
        - $ref: '#/components/schemas/BetVerdict'
        - type: object
          properties:
            legs: {type: array, items: {$ref: '#/components/schemas/BetVerdict'}}
    BetVerdict:
      type: object
      required: [accepted, reason, revision, bet_delay_ms]
      properties:
        accepted: {type: boolean}
        reason:
          description: |
            The first of these to apply.

            | Reason | Meaning |
            |---|---|
            | `unknown_market`, `unknown_selection` | There is no such ID |
            | `closed`, `suspended` | It takes no bets |
            | `expired` | The feed has shown no sign of life in time |
            | `stale_revision` | More than prices has changed since that revision, or it is not one of this market's |
            | `no_price`, `price_changed`, `no_size` | That side is empty, fails the policy, or offers too little |
            | `same_market` | An earlier leg is on the same canonical market, under another ID |
            | `ok` | Accepted |
          type: string
          enum: [unknown_market, unknown_selection, closed, suspended, expired, stale_revision, no_price, price_changed, no_size, same_market, ok]
        revision: {$ref: '#/components/schemas/Position', description: The market's current one}
        price: {$ref: '#/components/schemas/Price', description: 'The price that matched, or else the best on that side if there is one'}
        bet_delay_ms: {type: integer, format: int64}

    CutHeader:
      type: object
      required: [type, version, shard, position, instance, format]
      properties:
        type: {type: string, const: cut}
        version: {type: integer, const: 1}
        shard: {type: string}
        position: {$ref: '#/components/schemas/Position'}
        instance: {type: string, description: Names the gateway's replica}
        format: {$ref: '#/components/schemas/Format'}
      examples:
        - {type: cut, version: 1, shard: main, position: 1798171200009120, instance: K7Q2M4XWJ3, format: fractional}
    CutTrailer:
      type: object
      required: [type, markets]
      properties:
        type: {type: string, const: end}
        markets: {type: integer, description: How many quotes came before}
      examples:
        - {type: end, markets: 60}
    Access:
      type: object
      required: [required, subject, feeds, sports, check]
      properties:
        required: {type: boolean, description: Whether this gateway asks for a token}
        subject: {type: string, description: Whose token it is}
        feeds: {type: array, description: Empty means all, items: {type: string}}
        sports: {type: array, description: Empty means all, items: {type: string}}
        check: {type: boolean, description: Whether it may check bets}
        expires_at: {$ref: '#/components/schemas/Time', description: Absent if the token never expires}
      examples:
        - {required: true, subject: shop, feeds: [], sports: [soccer], check: true, expires_at: 1798174800000}
    Problem:
      description: An RFC 9457 problem document
      type: object
      required: [type, title, status, detail]
      properties:
        type: {type: string}
        title: {type: string, description: The name of the HTTP status}
        status: {type: integer}
        detail: {type: string, description: 'The cause, for a person to read'}
      examples:
        - {type: 'about:blank', title: Not Found, status: 404, detail: 'there is no market "acme:m9"'}
