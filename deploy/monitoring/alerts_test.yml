# promtool test rules alerts_test.yml
# Each case has series that must fire beside series that must not. Samples are a minute apart.
rule_files: [alerts.yml]
evaluation_interval: 1m
tests:
  - name: "OddspineDown: b misses one scrape"
    interval: 1m
    input_series:
      - series: 'up{job="oddspine", instance="a"}'
        values: 1 1 0x10
      - series: 'up{job="oddspine", instance="b"}'
        values: 1 1 0 1x10
    alert_rule_test:
      - {alertname: OddspineDown, eval_time: 2m, exp_alerts: []}
      - alertname: OddspineDown
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: page, job: oddspine, instance: a}
            exp_annotations:
              summary: a does not answer scrapes.
              runbook: docs/operations.md#oddspinedown

  - name: "OddspineUnwatched: the target leaves the list after 3 minutes"
    interval: 1m
    input_series:
      - series: 'up{job="oddspine", instance="a"}'
        values: 1x3 stale
    alert_rule_test:
      - {alertname: OddspineUnwatched, eval_time: 5m, exp_alerts: []}
      - alertname: OddspineUnwatched
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: page, job: oddspine}
            exp_annotations:
              summary: Prometheus has no Oddspine to scrape.
              runbook: docs/operations.md#oddspineunwatched

  - name: "OddspineWriterStalled: b has one slow commit"
    interval: 1m
    input_series:
      - series: 'oddspine_shard_stall_seconds{job="oddspine", instance="a"}'
        values: 0 0 10+60x5
      - series: 'oddspine_shard_stall_seconds{job="oddspine", instance="b"}'
        values: 0 0 4 0.1x5
    alert_rule_test:
      - {alertname: OddspineWriterStalled, eval_time: 1m, exp_alerts: []}
      - alertname: OddspineWriterStalled
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: page, job: oddspine, instance: a}
            exp_annotations:
              summary: The writer at a is stuck.
              runbook: docs/operations.md#oddspinewriterstalled

  - name: "OddspineWriterOverloaded: zenith has one backlog, and overflows only in its past"
    interval: 1m
    input_series:
      - series: 'oddspine_feed_notices_total{job="oddspine", instance="a", feed="acme", kind="backlog"}'
        values: 0x5 1+1x9
      - series: 'oddspine_feed_notices_total{job="oddspine", instance="a", feed="zenith", kind="backlog"}'
        values: 0x5 1x9
      - series: 'oddspine_feed_queue_overflows_total{job="oddspine", instance="a", feed="flood"}'
        values: 0x7 1x7
      - series: 'oddspine_feed_queue_overflows_total{job="oddspine", instance="a", feed="zenith"}'
        values: 3x15
    alert_rule_test:
      - {alertname: OddspineWriterOverloaded, eval_time: 5m, exp_alerts: []}
      - alertname: OddspineWriterOverloaded
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: page, job: oddspine, instance: a, feed: acme}
            exp_annotations:
              summary: The writer cannot keep up with feed acme.
              runbook: docs/operations.md#oddspinewriteroverloaded
          - exp_labels: {severity: page, job: oddspine, instance: a, feed: flood}
            exp_annotations:
              summary: The writer cannot keep up with feed flood.
              runbook: docs/operations.md#oddspinewriteroverloaded

  - name: "OddspineOutboxLag: b catches up"
    interval: 1m
    input_series:
      - series: 'oddspine_relay_lag_seconds{job="oddspine", instance="a"}'
        values: 0 0 4x5
      - series: 'oddspine_relay_lag_seconds{job="oddspine", instance="b"}'
        values: 0 0 4 0.02x5
    alert_rule_test:
      - {alertname: OddspineOutboxLag, eval_time: 1m, exp_alerts: []}
      - alertname: OddspineOutboxLag
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: page, job: oddspine, instance: a}
            exp_annotations:
              summary: Changes wait in the outbox of a.
              runbook: docs/operations.md#oddspineoutboxlag

  - name: "OddspineNothingOpen: b is held on purpose, and c has a second feed"
    interval: 1m
    input_series:
      - series: 'oddspine_feed_markets{job="oddspine", instance="a", feed="acme", status="open"}'
        values: 9 9 0x5
      - series: 'oddspine_feed_suspended_markets{job="oddspine", instance="a", feed="acme", reason="gap"}'
        values: 0 0 9x5
      - series: 'oddspine_feed_markets{job="oddspine", instance="b", feed="zenith", status="open"}'
        values: "0x8"
      - series: 'oddspine_feed_suspended_markets{job="oddspine", instance="b", feed="zenith", reason="operator"}'
        values: 9x8
      - series: 'oddspine_feed_markets{job="oddspine", instance="c", feed="one", status="open"}'
        values: "0x8"
      - series: 'oddspine_feed_markets{job="oddspine", instance="c", feed="two", status="open"}'
        values: 9x8
      - series: 'oddspine_feed_suspended_markets{job="oddspine", instance="c", feed="one", reason="gap"}'
        values: 9x8
    alert_rule_test:
      - {alertname: OddspineNothingOpen, eval_time: 1m, exp_alerts: []}
      - alertname: OddspineNothingOpen
        eval_time: 4m
        exp_alerts:
          - exp_labels: {severity: page, job: oddspine, instance: a}
            exp_annotations:
              summary: Faults leave no market open at a.
              runbook: docs/operations.md#oddspinenothingopen

  - name: "OddspineHoldForgotten: b released all of its holds in between"
    interval: 1m
    input_series:
      - series: 'oddspine_shard_holds{job="oddspine", instance="a"}'
        values: 1x800
      - series: 'oddspine_shard_holds{job="oddspine", instance="b"}'
        values: 1x600 0 1x200
    alert_rule_test:
      - {alertname: OddspineHoldForgotten, eval_time: 11h, exp_alerts: []}
      - alertname: OddspineHoldForgotten
        eval_time: 13h
        exp_alerts:
          - exp_labels: {severity: ticket, job: oddspine, instance: a}
            exp_annotations:
              summary: Holds have been in force at a for 12 hours.
              runbook: docs/operations.md#oddspineholdforgotten

  - name: "OddspineFeedOutOfSync: zenith recovers by itself"
    interval: 1m
    input_series:
      - series: 'oddspine_feed_in_sync{job="oddspine", instance="a", feed="acme"}'
        values: 1 1 0x5
      - series: 'oddspine_feed_in_sync{job="oddspine", instance="a", feed="zenith"}'
        values: 1 1 1 1 0 1 1
    alert_rule_test:
      - {alertname: OddspineFeedOutOfSync, eval_time: 2m, exp_alerts: []}
      - alertname: OddspineFeedOutOfSync
        eval_time: 4m
        exp_alerts:
          - exp_labels: {severity: page, job: oddspine, instance: a, feed: acme}
            exp_annotations:
              summary: Feed acme is out of sync.
              runbook: docs/operations.md#oddspinefeedoutofsync

  - name: "OddspineMarketsSuspended: zenith is suspended by its provider, and down has its own alert"
    interval: 1m
    input_series:
      - series: 'oddspine_feed_markets{job="oddspine", instance="a", feed="acme", status="open"}'
        values: 80x9
      - series: 'oddspine_feed_markets{job="oddspine", instance="a", feed="zenith", status="open"}'
        values: 80x9
      - series: 'oddspine_feed_markets{job="oddspine", instance="a", feed="down", status="open"}'
        values: 80x9
      - series: 'oddspine_feed_markets{job="oddspine", instance="a", feed="acme", status="suspended"}'
        values: 20x9
      - series: 'oddspine_feed_markets{job="oddspine", instance="a", feed="zenith", status="suspended"}'
        values: 20x9
      - series: 'oddspine_feed_markets{job="oddspine", instance="a", feed="down", status="suspended"}'
        values: 20x9
      - series: 'oddspine_feed_markets{job="oddspine", instance="a", feed="acme", status="closed"}'
        values: 900x9
      - series: 'oddspine_feed_suspended_markets{job="oddspine", instance="a", feed="acme", reason="invalid"}'
        values: 20x9
      - series: 'oddspine_feed_suspended_markets{job="oddspine", instance="a", feed="zenith", reason="provider"}'
        values: 19x9
      - series: 'oddspine_feed_suspended_markets{job="oddspine", instance="a", feed="zenith", reason="invalid"}'
        values: 1x9
      - series: 'oddspine_feed_suspended_markets{job="oddspine", instance="a", feed="down", reason="gap"}'
        values: 20x9
      - series: 'oddspine_feed_in_sync{job="oddspine", instance="a", feed="acme"}'
        values: 1x9
      - series: 'oddspine_feed_in_sync{job="oddspine", instance="a", feed="zenith"}'
        values: 1x9
      - series: 'oddspine_feed_in_sync{job="oddspine", instance="a", feed="down"}'
        values: "0x9"
    alert_rule_test:
      - {alertname: OddspineMarketsSuspended, eval_time: 4m, exp_alerts: []}
      - alertname: OddspineMarketsSuspended
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: ticket, job: oddspine, instance: a, feed: acme}
            exp_annotations:
              summary: Faults suspend many markets of feed acme.
              runbook: docs/operations.md#oddspinemarketssuspended

  - name: "OddspineSourceLag: only 1 in 200 of zenith's is late"
    interval: 1m
    input_series:
      - series: 'oddspine_feed_source_lag_seconds_bucket{job="oddspine", instance="a", feed="acme", le="2"}'
        values: 0+900x15
      - series: 'oddspine_feed_source_lag_seconds_bucket{job="oddspine", instance="a", feed="acme", le="5"}'
        values: 0+1000x15
      - series: 'oddspine_feed_source_lag_seconds_bucket{job="oddspine", instance="a", feed="acme", le="+Inf"}'
        values: 0+1000x15
      - series: 'oddspine_feed_source_lag_seconds_bucket{job="oddspine", instance="a", feed="zenith", le="2"}'
        values: 0+995x15
      - series: 'oddspine_feed_source_lag_seconds_bucket{job="oddspine", instance="a", feed="zenith", le="5"}'
        values: 0+1000x15
      - series: 'oddspine_feed_source_lag_seconds_bucket{job="oddspine", instance="a", feed="zenith", le="+Inf"}'
        values: 0+1000x15
    alert_rule_test:
      - {alertname: OddspineSourceLag, eval_time: 4m, exp_alerts: []}
      - alertname: OddspineSourceLag
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: ticket, job: oddspine, instance: a, feed: acme}
            exp_annotations:
              summary: Messages of feed acme arrive late.
              runbook: docs/operations.md#oddspinesourcelag

  - name: "OddspineFeedGaps: zenith has a few gaps and many repeats"
    interval: 1m
    input_series:
      - series: 'oddspine_feed_notices_total{job="oddspine", instance="a", feed="acme", kind="gap"}'
        values: 0x10 5+5x10
      - series: 'oddspine_feed_notices_total{job="oddspine", instance="a", feed="zenith", kind="gap"}'
        values: 0+2x21
      - series: 'oddspine_feed_notices_total{job="oddspine", instance="a", feed="zenith", kind="repeat"}'
        values: 0+99x21
    alert_rule_test:
      - {alertname: OddspineFeedGaps, eval_time: 12m, exp_alerts: []}
      - alertname: OddspineFeedGaps
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: ticket, job: oddspine, instance: a, feed: acme}
            exp_annotations:
              summary: Feed acme keeps losing messages.
              runbook: docs/operations.md#oddspinefeedgaps

  - name: "OddspineFeedFlapping: zenith's count starts anew after a restart"
    interval: 1m
    input_series:
      - series: 'oddspine_feed_reconnects_total{job="oddspine", instance="a", feed="acme"}'
        values: 0x10 1+1x10
      - series: 'oddspine_feed_reconnects_total{job="oddspine", instance="a", feed="zenith"}'
        values: 40x14 0 1x5
    alert_rule_test:
      - {alertname: OddspineFeedFlapping, eval_time: 12m, exp_alerts: []}
      - alertname: OddspineFeedFlapping
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: ticket, job: oddspine, instance: a, feed: acme}
            exp_annotations:
              summary: Feed acme keeps reconnecting.
              runbook: docs/operations.md#oddspinefeedflapping

  - name: "OddspineFeedFenced: zenith has stragglers after a change of epoch"
    interval: 1m
    input_series:
      - series: 'oddspine_feed_notices_total{job="oddspine", instance="a", feed="acme", kind="fenced"}'
        values: 0+9x15
      - series: 'oddspine_feed_notices_total{job="oddspine", instance="a", feed="zenith", kind="fenced"}'
        values: 0x7 50x7
    alert_rule_test:
      - {alertname: OddspineFeedFenced, eval_time: 4m, exp_alerts: []}
      - alertname: OddspineFeedFenced
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: ticket, job: oddspine, instance: a, feed: acme}
            exp_annotations:
              summary: Feed acme sends messages of an epoch or provider that is not followed.
              runbook: docs/operations.md#oddspinefeedfenced

  - name: "OddspineFeedUnreadable: zenith has three bad values"
    interval: 1m
    input_series:
      - series: 'oddspine_feed_notices_total{job="oddspine", instance="a", feed="acme", kind="unreadable"}'
        values: 0x10 1+1x10
      - series: 'oddspine_feed_notices_total{job="oddspine", instance="a", feed="acme", kind="invalid"}'
        values: 0x10 1+1x10
      - series: 'oddspine_feed_notices_total{job="oddspine", instance="a", feed="zenith", kind="invalid"}'
        values: 0x14 3x6
    alert_rule_test:
      - {alertname: OddspineFeedUnreadable, eval_time: 12m, exp_alerts: []}
      - alertname: OddspineFeedUnreadable
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: ticket, job: oddspine, instance: a, feed: acme}
            exp_annotations:
              summary: Feed acme sends what cannot be read.
              runbook: docs/operations.md#oddspinefeedunreadable

  - name: "OddspineFeedDrift: zenith's snapshots agree"
    interval: 1m
    input_series:
      - series: 'oddspine_feed_notices_total{job="oddspine", instance="a", feed="acme", kind="drift"}'
        values: 0x4 1x5
      - series: 'oddspine_feed_notices_total{job="oddspine", instance="a", feed="zenith", kind="drift"}'
        values: 2x10
      - series: 'oddspine_feed_notices_total{job="oddspine", instance="a", feed="zenith", kind="snapshot"}'
        values: 0+1x10
    alert_rule_test:
      - {alertname: OddspineFeedDrift, eval_time: 4m, exp_alerts: []}
      - alertname: OddspineFeedDrift
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: page, job: oddspine, instance: a, feed: acme}
            exp_annotations:
              summary: Our state of feed acme differed from the provider's.
              runbook: docs/operations.md#oddspinefeeddrift

  - name: "OddspineResultDisputed: zenith's dispute is an old one"
    interval: 1m
    input_series:
      - series: 'oddspine_feed_notices_total{job="oddspine", instance="a", feed="acme", kind="disputed"}'
        values: 0x4 1x5
      - series: 'oddspine_feed_notices_total{job="oddspine", instance="a", feed="zenith", kind="disputed"}'
        values: 1x10
    alert_rule_test:
      - {alertname: OddspineResultDisputed, eval_time: 4m, exp_alerts: []}
      - alertname: OddspineResultDisputed
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: page, job: oddspine, instance: a, feed: acme}
            exp_annotations:
              summary: Sources disagree on the result of a market of feed acme.
              runbook: docs/operations.md#oddspineresultdisputed

  - name: "OddspineGatewayNotLoaded: b takes a minute to load"
    interval: 1m
    input_series:
      - series: 'oddspine_gateway_replica_position{job="oddspine", instance="a", shard="main"}'
        values: "0x5"
      - series: 'oddspine_gateway_replica_position{job="oddspine", instance="b", shard="main"}'
        values: 0 0 7+7x4
    alert_rule_test:
      - {alertname: OddspineGatewayNotLoaded, eval_time: 1m, exp_alerts: []}
      - alertname: OddspineGatewayNotLoaded
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: page, job: oddspine, instance: a, shard: main}
            exp_annotations:
              summary: The gateway at a cannot load shard main.
              runbook: docs/operations.md#oddspinegatewaynotloaded

  - name: "OddspineQuotesExpired: b is renewed, and zenith has its own alert; orphan has lost its writer"
    interval: 1m
    input_series:
      - series: 'oddspine_gateway_valid_seconds{job="oddspine", instance="a", shard="main", feed="acme"}'
        values: 2 2 0x5
      - series: 'oddspine_gateway_valid_seconds{job="oddspine", instance="b", shard="main", feed="acme"}'
        values: 2x8
      - series: 'oddspine_gateway_valid_seconds{job="oddspine", instance="a", shard="main", feed="zenith"}'
        values: "0x8"
      - series: 'oddspine_gateway_valid_seconds{job="oddspine", instance="a", shard="other", feed="orphan"}'
        values: 2 2 0x5
      - series: 'oddspine_feed_in_sync{job="oddspine", instance="writer", feed="acme"}'
        values: 1x8
      - series: 'oddspine_feed_in_sync{job="oddspine", instance="writer", feed="zenith"}'
        values: "0x8"
    alert_rule_test:
      - {alertname: OddspineQuotesExpired, eval_time: 1m, exp_alerts: []}
      - alertname: OddspineQuotesExpired
        eval_time: 4m
        exp_alerts:
          - exp_labels: {severity: page, job: oddspine, instance: a, feed: acme, shard: main}
            exp_annotations:
              summary: The quotes of feed acme have expired at a.
              runbook: docs/operations.md#oddspinequotesexpired
          - exp_labels: {severity: page, job: oddspine, instance: a, feed: orphan, shard: other}
            exp_annotations:
              summary: The quotes of feed orphan have expired at a.
              runbook: docs/operations.md#oddspinequotesexpired

  - name: "OddspineServingSlow: b is seldom late, and c has no clients"
    interval: 1m
    input_series:
      - series: 'oddspine_gateway_freshness_seconds_bucket{job="oddspine", instance="a", le="0.5"}'
        values: 0+900x9
      - series: 'oddspine_gateway_freshness_seconds_bucket{job="oddspine", instance="a", le="1"}'
        values: 0+1000x9
      - series: 'oddspine_gateway_freshness_seconds_bucket{job="oddspine", instance="a", le="+Inf"}'
        values: 0+1000x9
      - series: 'oddspine_gateway_freshness_seconds_bucket{job="oddspine", instance="b", le="0.5"}'
        values: 0+995x9
      - series: 'oddspine_gateway_freshness_seconds_bucket{job="oddspine", instance="b", le="1"}'
        values: 0+1000x9
      - series: 'oddspine_gateway_freshness_seconds_bucket{job="oddspine", instance="b", le="+Inf"}'
        values: 0+1000x9
      - series: 'oddspine_gateway_freshness_seconds_bucket{job="oddspine", instance="c", le="0.5"}'
        values: "0x9"
      - series: 'oddspine_gateway_freshness_seconds_bucket{job="oddspine", instance="c", le="1"}'
        values: "0x9"
      - series: 'oddspine_gateway_freshness_seconds_bucket{job="oddspine", instance="c", le="+Inf"}'
        values: "0x9"
    alert_rule_test:
      - {alertname: OddspineServingSlow, eval_time: 2m, exp_alerts: []}
      - alertname: OddspineServingSlow
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: page, job: oddspine, instance: a}
            exp_annotations:
              summary: Prices leave a late.
              runbook: docs/operations.md#oddspineservingslow

  - name: "OddspineChecksUnanswered: b has one bad moment, and c no checks"
    interval: 1m
    input_series:
      - series: 'oddspine_gateway_checks_total{job="oddspine", instance="a", outcome="ok"}'
        values: 0+95x9
      - series: 'oddspine_gateway_checks_total{job="oddspine", instance="a", outcome="unavailable"}'
        values: 0+5x9
      - series: 'oddspine_gateway_checks_total{job="oddspine", instance="b", outcome="ok"}'
        values: 0+99x9
      - series: 'oddspine_gateway_checks_total{job="oddspine", instance="b", outcome="unavailable"}'
        values: 0x4 9x4
      - series: 'oddspine_gateway_checks_total{job="oddspine", instance="c", outcome="ok"}'
        values: "0x9"
      - series: 'oddspine_gateway_checks_total{job="oddspine", instance="c", outcome="unavailable"}'
        values: "0x9"
    alert_rule_test:
      - {alertname: OddspineChecksUnanswered, eval_time: 2m, exp_alerts: []}
      - alertname: OddspineChecksUnanswered
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: page, job: oddspine, instance: a}
            exp_annotations:
              summary: Checks at a get no verdict.
              runbook: docs/operations.md#oddspinechecksunanswered

  - name: "OddspineStaleRejects: the first half hour has too few checks to tell"
    interval: 1m
    input_series:
      - series: 'oddspine_gateway_checks_total{job="oddspine", instance="a", outcome="ok"}'
        values: 0+1x30 130+100x30
      - series: 'oddspine_gateway_checks_total{job="oddspine", instance="a", outcome="stale_revision"}'
        values: 0+1x30 80+50x30
      - series: 'oddspine_gateway_checks_total{job="oddspine", instance="b", outcome="ok"}'
        values: "0x62"
    alert_rule_test:
      - {alertname: OddspineStaleRejects, eval_time: 30m, exp_alerts: []}
      - alertname: OddspineStaleRejects
        eval_time: 50m
        exp_alerts:
          - exp_labels: {severity: ticket, job: oddspine}
            exp_annotations:
              summary: Many checks name a stale revision.
              runbook: docs/operations.md#oddspinestalerejects

  - name: "OddspineSlowClients: b only conflates"
    interval: 1m
    input_series:
      - series: 'oddspine_gateway_slow_clients_total{job="oddspine", instance="a", outcome="closed"}'
        values: 0x10 2+2x10
      - series: 'oddspine_gateway_slow_clients_total{job="oddspine", instance="b", outcome="conflated"}'
        values: 0+99x21
    alert_rule_test:
      - {alertname: OddspineSlowClients, eval_time: 12m, exp_alerts: []}
      - alertname: OddspineSlowClients
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: ticket, job: oddspine, instance: a}
            exp_annotations:
              summary: Clients of a are dropped for not keeping up.
              runbook: docs/operations.md#oddspineslowclients

  - name: "OddspineHTTPErrors: b mostly gets bad requests, and c is probed while it loads"
    interval: 1m
    input_series:
      - series: 'oddspine_http_requests_total{job="oddspine", instance="c", port="ops", route="GET /readyz", code="5xx"}'
        values: 0+30x15
      - series: 'oddspine_http_requests_total{job="oddspine", instance="a", port="public", route="GET /v1/markets", code="2xx"}'
        values: 0+90x15
      - series: 'oddspine_http_requests_total{job="oddspine", instance="a", port="public", route="GET /v1/markets", code="5xx"}'
        values: 0+10x15
      - series: 'oddspine_http_requests_total{job="oddspine", instance="b", port="public", route="GET /v1/markets", code="4xx"}'
        values: 0+99x15
      - series: 'oddspine_http_requests_total{job="oddspine", instance="b", port="public", route="GET /v1/markets", code="5xx"}'
        values: 0+1x15
    alert_rule_test:
      - {alertname: OddspineHTTPErrors, eval_time: 4m, exp_alerts: []}
      - alertname: OddspineHTTPErrors
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: ticket, job: oddspine, instance: a, port: public}
            exp_annotations:
              summary: Requests to the public port of a fail.
              runbook: docs/operations.md#oddspinehttperrors

  - name: "OddspineReconciliationDiffers: b always agrees"
    interval: 1m
    input_series:
      - series: 'oddspine_reconcile_differences{job="oddspine", instance="b"}'
        values: "0x10"
      - series: 'oddspine_reconcile_differences{job="oddspine", instance="c"}'
        values: 0x4 3x5
      - series: 'oddspine_reconcile_runs_total{job="oddspine", instance="a", outcome="differed"}'
        values: 0x4 1x5
      - series: 'oddspine_reconcile_runs_total{job="oddspine", instance="b", outcome="agreed"}'
        values: 0+1x10
      - series: 'oddspine_reconcile_runs_total{job="oddspine", instance="b", outcome="differed"}'
        values: "0x10"
    alert_rule_test:
      - {alertname: OddspineReconciliationDiffers, eval_time: 4m, exp_alerts: []}
      - alertname: OddspineReconciliationDiffers
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: page, job: oddspine, instance: a}
            exp_annotations:
              summary: A gateway differed from the writer at a.
              runbook: docs/operations.md#oddspinereconciliationdiffers
          - exp_labels: {severity: page, job: oddspine, instance: c}
            exp_annotations:
              summary: A gateway differed from the writer at c.
              runbook: docs/operations.md#oddspinereconciliationdiffers

  - name: "OddspineReconciliationOverdue: b agrees every minute"
    interval: 1m
    input_series:
      - series: 'oddspine_reconcile_last_agreed_timestamp_seconds{job="oddspine", instance="a"}'
        values: 60x40
      - series: 'oddspine_reconcile_last_agreed_timestamp_seconds{job="oddspine", instance="b"}'
        values: 0+60x40
    alert_rule_test:
      - {alertname: OddspineReconciliationOverdue, eval_time: 25m, exp_alerts: []}
      - alertname: OddspineReconciliationOverdue
        eval_time: 35m
        exp_alerts:
          - exp_labels: {severity: ticket, job: oddspine, instance: a}
            exp_annotations:
              summary: No reconciliation at a has agreed for long.
              runbook: docs/operations.md#oddspinereconciliationoverdue

  - name: "OddspineStoreHalted: b has room"
    interval: 1m
    input_series:
      - series: 'oddspine_store_halted{job="oddspine", instance="a"}'
        values: 0 0 1 1
      - series: 'oddspine_store_halted{job="oddspine", instance="b"}'
        values: "0x3"
    alert_rule_test:
      - {alertname: OddspineStoreHalted, eval_time: 1m, exp_alerts: []}
      - alertname: OddspineStoreHalted
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: page, job: oddspine, instance: a}
            exp_annotations:
              summary: The disk of a is nearly full, and its markets are suspended.
              runbook: docs/operations.md#oddspinestorehalted

  - name: "OddspineDiskFilling: b has more than a day, and half an hour is too little to judge by"
    interval: 1m
    input_series:
      - series: 'oddspine_store_free_bytes{job="oddspine", instance="a"}'
        values: 2000-10x70
      - series: 'oddspine_store_free_bytes{job="oddspine", instance="b"}'
        values: 2000-1x70
    alert_rule_test:
      - {alertname: OddspineDiskFilling, eval_time: 40m, exp_alerts: []}
      - alertname: OddspineDiskFilling
        eval_time: 1h
        exp_alerts:
          - exp_labels: {severity: page, job: oddspine, instance: a}
            exp_annotations:
              summary: The disk of a will be full within four hours.
              runbook: docs/operations.md#oddspinediskfilling

  - name: "OddspineMaintenanceFailing: b fails once"
    interval: 1m
    input_series:
      - series: 'oddspine_store_maintenance_failures_total{job="oddspine", instance="a"}'
        values: 0x30 1+1x10
      - series: 'oddspine_store_maintenance_failures_total{job="oddspine", instance="b"}'
        values: 0x30 1x10
    alert_rule_test:
      - {alertname: OddspineMaintenanceFailing, eval_time: 30m, exp_alerts: []}
      - alertname: OddspineMaintenanceFailing
        eval_time: 40m
        exp_alerts:
          - exp_labels: {severity: ticket, job: oddspine, instance: a}
            exp_annotations:
              summary: Checkpoints or retention fail at a.
              runbook: docs/operations.md#oddspinemaintenancefailing

  - name: "OddspineNoLeader: main loses its lease, the only writer of racing vanishes, and tennis changes hands"
    interval: 1m
    input_series:
      - series: 'oddspine_writer_leads{job="oddspine", instance="a", shard="main"}'
        values: 1 1 0x9
      - series: 'oddspine_writer_leads{job="oddspine", instance="b", shard="main"}'
        values: 0x11
      - series: 'oddspine_writer_leads{job="oddspine", instance="c", shard="racing"}'
        values: 1 1 stale
      - series: 'oddspine_gateway_replica_position{job="oddspine", instance="g", shard="racing"}'
        values: 5x11
      - series: 'oddspine_writer_leads{job="oddspine", instance="d", shard="tennis"}'
        values: 1 1 stale
      - series: 'oddspine_writer_leads{job="oddspine", instance="e", shard="tennis"}'
        values: 0 0 0 1x8
      - series: 'oddspine_gateway_replica_position{job="oddspine", instance="g", shard="tennis"}'
        values: 5x11
    alert_rule_test:
      - {alertname: OddspineNoLeader, eval_time: 2m, exp_alerts: []}
      - alertname: OddspineNoLeader
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: page, job: oddspine, shard: main}
            exp_annotations:
              summary: No writer leads shard main.
              runbook: docs/operations.md#oddspinenoleader
          - exp_labels: {severity: page, job: oddspine, shard: racing}
            exp_annotations:
              summary: No writer leads shard racing.
              runbook: docs/operations.md#oddspinenoleader

  - name: "OddspineTwoLeaders: the scrapes of tennis fall either side of a handoff"
    interval: 1m
    input_series:
      - series: 'oddspine_writer_leads{job="oddspine", instance="a", shard="main"}'
        values: 1x11
      - series: 'oddspine_writer_leads{job="oddspine", instance="b", shard="main"}'
        values: 0 0 1x9
      - series: 'oddspine_writer_leads{job="oddspine", instance="c", shard="tennis"}'
        values: 1 1 1 0x8
      - series: 'oddspine_writer_leads{job="oddspine", instance="d", shard="tennis"}'
        values: 0 0 1x9
    alert_rule_test:
      - {alertname: OddspineTwoLeaders, eval_time: 2m, exp_alerts: []}
      - alertname: OddspineTwoLeaders
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: page, job: oddspine, shard: main}
            exp_annotations:
              summary: Several writers lead shard main.
              runbook: docs/operations.md#oddspinetwoleaders

  - name: "OddspineStandbyGone: tennis gets a new one, and racing never had one"
    interval: 1m
    input_series:
      - series: 'oddspine_writer_stands_by{job="oddspine", instance="a", shard="main"}'
        values: 0x20
      - series: 'oddspine_writer_stands_by{job="oddspine", instance="b", shard="main"}'
        values: 1 1 stale
      - series: 'oddspine_writer_stands_by{job="oddspine", instance="c", shard="tennis"}'
        values: 0x5 1x14
      - series: 'oddspine_writer_stands_by{job="oddspine", instance="d", shard="tennis"}'
        values: 1 1 0x18
      - series: 'oddspine_writer_stands_by{job="oddspine", instance="e", shard="racing"}'
        values: 0x20
    alert_rule_test:
      - {alertname: OddspineStandbyGone, eval_time: 11m, exp_alerts: []}
      - alertname: OddspineStandbyGone
        eval_time: 13m
        exp_alerts:
          - exp_labels: {severity: ticket, job: oddspine, shard: main}
            exp_annotations:
              summary: Shard main had a standby, and has none now.
              runbook: docs/operations.md#oddspinestandbygone

  - name: "OddspineTakeover: b takes over, while c only restarts"
    interval: 1m
    input_series:
      - series: 'oddspine_writer_leads{job="oddspine", instance="b", shard="main"}'
        values: 0 0 1x18
      - series: 'oddspine_writer_stands_by{job="oddspine", instance="b", shard="main"}'
        values: 1 1 0x18
      - series: 'oddspine_writer_leads{job="oddspine", instance="c", shard="tennis"}'
        values: 1 0 1x18
      - series: 'oddspine_writer_stands_by{job="oddspine", instance="c", shard="tennis"}'
        values: 0x20
    alert_rule_test:
      - {alertname: OddspineTakeover, eval_time: 1m, exp_alerts: []}
      - alertname: OddspineTakeover
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: ticket, job: oddspine, instance: b, shard: main}
            exp_annotations:
              summary: The standby at b took shard main over.
              runbook: docs/operations.md#oddspinetakeover
      - {alertname: OddspineTakeover, eval_time: 13m, exp_alerts: []}
