# Every outside address is a stand-in's, and every wait is short.
app:
  access-type: ${ACCESS}
  message-transport: ${TRANSPORT}
  bot-url: ${BOT_URL}
  bot-client: {retry: {attempts: 2, backoff: 10ms}, circuit-breaker: {wait-in-open-state: 100ms}}
  fallback-for: 500ms
  kafka: {brokers: ["${KAFKA}"], timeout: 2s, backoff: 50ms}

sources:
  github: {url: "${GITHUB}", token: "github-${SECRET}", requests-per-second: 100}
  stackoverflow: {url: "${STACK}", key: "stack-${SECRET}", min-interval: 1ms, requests-per-second: 100}
  oddspine: {gateways: [{url: "${GATEWAY}"}], debounce: 50ms, price-cooldown: 1ms}

bot:
  listen: ${BOT}
  metrics-listen: ${BOT_METRICS}
  telegram: {url: "${TELEGRAM}", token-file: "${TOKEN_FILE}", rate: 1000}
  redis: {address: "${REDIS}"}
  scrapper: {url: "http://${SCRAPPER}"}
  delivery: {gather: 10ms, chat-interval: 1ms}
  backoff: 50ms

scrapper:
  listen: ${SCRAPPER}
  metrics-listen: ${SCRAPPER_METRICS}
  count-every: 100ms
  scheduler:
    intervals: {github: 100ms, stackoverflow: 100ms, oddspine: "${MARKET_INTERVAL:-100ms}"}
    lease: 4s
    idle: 50ms
    max-backoff: 200ms
  outbox: {lease: 4s, idle: 50ms, backoff: 50ms, max-backoff: 200ms}
