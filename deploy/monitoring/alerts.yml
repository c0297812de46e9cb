# docs/operations.md says how to choose each threshold, and what to do.
# After a change, run: promtool test rules alerts_test.yml
groups:
  - name: oddspine-service
    rules:
      - alert: OddspineDown
        expr: up{job="oddspine"} == 0
        for: 30s
        labels: {severity: page}
        annotations:
          summary: "{{ $labels.instance }} does not answer scrapes."
          runbook: docs/operations.md#oddspinedown

      - alert: OddspineUnwatched
        expr: absent(up{job="oddspine"})
        for: 2m
        labels: {severity: page}
        annotations:
          summary: "Prometheus has no Oddspine to scrape."
          runbook: docs/operations.md#oddspineunwatched

      - alert: OddspineWriterStalled
        expr: oddspine_shard_stall_seconds > 3
        for: 15s
        labels: {severity: page}
        annotations:
          summary: "The writer at {{ $labels.instance }} is stuck."
          runbook: docs/operations.md#oddspinewriterstalled

      - alert: OddspineWriterOverloaded
        expr: |
          sum by (job, instance, feed) (increase(oddspine_feed_notices_total{kind="backlog"}[5m])) > 2
            or increase(oddspine_feed_queue_overflows_total[5m]) > 0
        labels: {severity: page}
        annotations:
          summary: "The writer cannot keep up with feed {{ $labels.feed }}."
          runbook: docs/operations.md#oddspinewriteroverloaded

      - alert: OddspineOutboxLag
        expr: oddspine_relay_lag_seconds > 1
        for: 30s
        labels: {severity: page}
        annotations:
          summary: "Changes wait in the outbox of {{ $labels.instance }}."
          runbook: docs/operations.md#oddspineoutboxlag

      - alert: OddspineNothingOpen
        expr: |
          sum by (job, instance) (oddspine_feed_markets{status="open"}) == 0
            and sum by (job, instance) (oddspine_feed_suspended_markets{reason!~"provider|absent|operator"}) > 0
        for: 1m
        labels: {severity: page}
        annotations:
          summary: "Faults leave no market open at {{ $labels.instance }}."
          runbook: docs/operations.md#oddspinenothingopen

      - alert: OddspineHoldForgotten
        expr: oddspine_shard_holds > 0
        for: 12h
        labels: {severity: ticket}
        annotations:
          summary: "Holds have been in force at {{ $labels.instance }} for 12 hours."
          runbook: docs/operations.md#oddspineholdforgotten

  # These take a shard's name to mean one shard in the whole job.
  - name: oddspine-cluster
    rules:
      # Gateways still name a shard whose writers have all gone.
      - alert: OddspineNoLeader
        expr: |
          count by (job, shard) (oddspine_writer_leads or oddspine_gateway_replica_position)
            unless on (job, shard) oddspine_writer_leads == 1
        for: 30s
        labels: {severity: page}
        annotations:
          summary: "No writer leads shard {{ $labels.shard }}."
          runbook: docs/operations.md#oddspinenoleader

      - alert: OddspineTwoLeaders
        expr: sum by (job, shard) (oddspine_writer_leads) > 1
        for: 30s
        labels: {severity: page}
        annotations:
          summary: "Several writers lead shard {{ $labels.shard }}."
          runbook: docs/operations.md#oddspinetwoleaders

      - alert: OddspineStandbyGone
        expr: |
          max by (job, shard) (max_over_time(oddspine_writer_stands_by[1d])) == 1
            unless on (job, shard) oddspine_writer_stands_by == 1
        for: 10m
        labels: {severity: ticket}
        annotations:
          summary: "Shard {{ $labels.shard }} had a standby, and has none now."
          runbook: docs/operations.md#oddspinestandbygone

      - alert: OddspineTakeover
        expr: oddspine_writer_leads == 1 and max_over_time(oddspine_writer_stands_by[10m]) == 1
        labels: {severity: ticket}
        annotations:
          summary: "The standby at {{ $labels.instance }} took shard {{ $labels.shard }} over."
          runbook: docs/operations.md#oddspinetakeover

  - name: oddspine-feeds
    rules:
      - alert: OddspineFeedOutOfSync
        expr: oddspine_feed_in_sync == 0
        for: 1m
        labels: {severity: page}
        annotations:
          summary: "Feed {{ $labels.feed }} is out of sync."
          runbook: docs/operations.md#oddspinefeedoutofsync

      - alert: OddspineMarketsSuspended
        expr: |
          sum by (job, instance, feed) (oddspine_feed_suspended_markets{reason!~"provider|absent|operator"})
            / sum by (job, instance, feed) (oddspine_feed_markets{status!="closed"}) > 0.1
            and oddspine_feed_in_sync == 1
        for: 5m
        labels: {severity: ticket}
        annotations:
          summary: "Faults suspend many markets of feed {{ $labels.feed }}."
          runbook: docs/operations.md#oddspinemarketssuspended

      - alert: OddspineSourceLag
        expr: histogram_quantile(0.99, rate(oddspine_feed_source_lag_seconds_bucket[5m])) > 2
        for: 5m
        labels: {severity: ticket}
        annotations:
          summary: "Messages of feed {{ $labels.feed }} arrive late."
          runbook: docs/operations.md#oddspinesourcelag

      - alert: OddspineFeedGaps
        expr: sum by (job, instance, feed) (increase(oddspine_feed_notices_total{kind="gap"}[10m])) > 30
        labels: {severity: ticket}
        annotations:
          summary: "Feed {{ $labels.feed }} keeps losing messages."
          runbook: docs/operations.md#oddspinefeedgaps

      - alert: OddspineFeedFlapping
        expr: increase(oddspine_feed_reconnects_total[10m]) > 5
        labels: {severity: ticket}
        annotations:
          summary: "Feed {{ $labels.feed }} keeps reconnecting."
          runbook: docs/operations.md#oddspinefeedflapping

      - alert: OddspineFeedFenced
        expr: sum by (job, instance, feed) (increase(oddspine_feed_notices_total{kind=~"fenced|foreign|held"}[2m])) > 0
        for: 5m
        labels: {severity: ticket}
        annotations:
          summary: "Feed {{ $labels.feed }} sends messages of an epoch or provider that is not followed."
          runbook: docs/operations.md#oddspinefeedfenced

      - alert: OddspineFeedUnreadable
        expr: sum by (job, instance, feed) (increase(oddspine_feed_notices_total{kind=~"unreadable|invalid"}[10m])) > 10
        labels: {severity: ticket}
        annotations:
          summary: "Feed {{ $labels.feed }} sends what cannot be read."
          runbook: docs/operations.md#oddspinefeedunreadable

      - alert: OddspineFeedDrift
        expr: sum by (job, instance, feed) (increase(oddspine_feed_notices_total{kind=~"drift|mismatch"}[10m])) > 0
        labels: {severity: page}
        annotations:
          summary: "Our state of feed {{ $labels.feed }} differed from the provider's."
          runbook: docs/operations.md#oddspinefeeddrift

      - alert: OddspineResultDisputed
        expr: sum by (job, instance, feed) (increase(oddspine_feed_notices_total{kind="disputed"}[10m])) > 0
        labels: {severity: page}
        annotations:
          summary: "Sources disagree on the result of a market of feed {{ $labels.feed }}."
          runbook: docs/operations.md#oddspineresultdisputed

  - name: oddspine-gateways
    rules:
      - alert: OddspineGatewayNotLoaded
        expr: oddspine_gateway_replica_position == 0
        for: 2m
        labels: {severity: page}
        annotations:
          summary: "The gateway at {{ $labels.instance }} cannot load shard {{ $labels.shard }}."
          runbook: docs/operations.md#oddspinegatewaynotloaded

      - alert: OddspineQuotesExpired
        expr: |
          oddspine_gateway_valid_seconds == 0
            unless on (job, feed) oddspine_feed_in_sync == 0
        for: 30s
        labels: {severity: page}
        annotations:
          summary: "The quotes of feed {{ $labels.feed }} have expired at {{ $labels.instance }}."
          runbook: docs/operations.md#oddspinequotesexpired

      - alert: OddspineServingSlow
        expr: histogram_quantile(0.99, rate(oddspine_gateway_freshness_seconds_bucket[2m])) > 0.5
        for: 3m
        labels: {severity: page}
        annotations:
          summary: "Prices leave {{ $labels.instance }} late."
          runbook: docs/operations.md#oddspineservingslow

      - alert: OddspineChecksUnanswered
        expr: |
          sum by (job, instance) (rate(oddspine_gateway_checks_total{outcome="unavailable"}[2m]))
            / sum by (job, instance) (rate(oddspine_gateway_checks_total[2m])) > 0.01
        for: 3m
        labels: {severity: page}
        annotations:
          summary: "Checks at {{ $labels.instance }} get no verdict."
          runbook: docs/operations.md#oddspinechecksunanswered

      - alert: OddspineStaleRejects
        expr: |
          sum by (job) (rate(oddspine_gateway_checks_total{outcome="stale_revision"}[10m]))
            / sum by (job) (rate(oddspine_gateway_checks_total[10m])) > 0.1
            and sum by (job) (increase(oddspine_gateway_checks_total[10m])) > 100
        for: 10m
        labels: {severity: ticket}
        annotations:
          summary: "Many checks name a stale revision."
          runbook: docs/operations.md#oddspinestalerejects

      - alert: OddspineSlowClients
        expr: sum by (job, instance) (increase(oddspine_gateway_slow_clients_total{outcome=~"closed|timed_out"}[10m])) > 10
        labels: {severity: ticket}
        annotations:
          summary: "Clients of {{ $labels.instance }} are dropped for not keeping up."
          runbook: docs/operations.md#oddspineslowclients

      - alert: OddspineHTTPErrors
        expr: |
          sum by (job, instance, port) (rate(oddspine_http_requests_total{code="5xx", route!="GET /readyz"}[5m]))
            / sum by (job, instance, port) (rate(oddspine_http_requests_total[5m])) > 0.05
        for: 5m
        labels: {severity: ticket}
        annotations:
          summary: "Requests to the {{ $labels.port }} port of {{ $labels.instance }} fail."
          runbook: docs/operations.md#oddspinehttperrors

  - name: oddspine-records
    rules:
      - alert: OddspineReconciliationDiffers
        expr: |
          oddspine_reconcile_differences > 0
            or sum by (job, instance) (increase(oddspine_reconcile_runs_total{outcome="differed"}[10m])) > 0
        labels: {severity: page}
        annotations:
          summary: "A gateway differed from the writer at {{ $labels.instance }}."
          runbook: docs/operations.md#oddspinereconciliationdiffers

      - alert: OddspineReconciliationOverdue
        expr: time() - oddspine_reconcile_last_agreed_timestamp_seconds > 900
        for: 15m
        labels: {severity: ticket}
        annotations:
          summary: "No reconciliation at {{ $labels.instance }} has agreed for long."
          runbook: docs/operations.md#oddspinereconciliationoverdue

      - alert: OddspineStoreHalted
        expr: oddspine_store_halted == 1
        labels: {severity: page}
        annotations:
          summary: "The disk of {{ $labels.instance }} is nearly full, and its markets are suspended."
          runbook: docs/operations.md#oddspinestorehalted

      - alert: OddspineDiskFilling
        expr: |
          predict_linear(oddspine_store_free_bytes[1h], 4 * 3600) < 0
            and oddspine_store_free_bytes offset 30m
        for: 15m
        labels: {severity: page}
        annotations:
          summary: "The disk of {{ $labels.instance }} will be full within four hours."
          runbook: docs/operations.md#oddspinediskfilling

      - alert: OddspineMaintenanceFailing
        expr: increase(oddspine_store_maintenance_failures_total[30m]) > 2
        labels: {severity: ticket}
        annotations:
          summary: "Checkpoints or retention fail at {{ $labels.instance }}."
          runbook: docs/operations.md#oddspinemaintenancefailing
