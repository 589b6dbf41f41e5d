# Prometheus alert rules. Add this file to `rule_files`. They take the proxies of one job for one fleet.
groups:
  - name: mcring
    rules:
      - alert: McringBackendFailedOver
        expr: max by (job, pool, backend) (mcring_backend_failover) > 0
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "Backend {{ $labels.backend }} is out, and the others stand in for it"
          description: Restart it, or take it out of the pool.

      - alert: McringBackendUnreachable
        expr: mcring_backend_up == 0 and mcring_backend_failover == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot reach backend {{ $labels.backend }}, and nothing stands in"
          description: Its keys miss and refuse writes through this proxy. The status page has the error.

      - alert: McringBoardUnreadable
        expr: mcring_board_lapsed == 1
        for: 30s
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} reaches too few backends to serve"
          description: All its reads miss and all its writes fail.

      - alert: McringErrors
        expr: >-
          sum without (command) (rate(mcring_errors_total[5m]))
          / sum without (command) (rate(mcring_requests_total[5m])) > 0.01
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of the requests to {{ $labels.instance }} fail"

      - alert: McringSlow
        expr: histogram_quantile(0.99, rate(mcring_request_duration_seconds_bucket[5m])) > 0.05
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "One request in a hundred to {{ $labels.instance }} takes over {{ $value | humanizeDuration }}"
          description: mcring_backend_request_duration_seconds shows which backend is slow.

      - alert: McringLoadImbalance
        # A backend's part of the requests, over its part of the ring. A pool with little to do is left out.
        expr: >-
          sum by (job, pool, backend) (rate(mcring_backend_requests_total[10m]))
          / on (job, pool) group_left () (sum by (job, pool) (rate(mcring_backend_requests_total[10m])) > 100)
          / on (job, pool, backend) (max by (job, pool, backend) (mcring_backend_ring_share_ratio) > 0) > 2
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Backend {{ $labels.backend }} gets {{ $value | humanize }} times its share of the requests"
          description: Look for a hot key, or a hash tag that gathers too much.

      - alert: McringHandoffStuck
        expr: >-
          mcring_handoff_active == 1 and changes(mcring_handoff_keys_swept[15m]) == 0
          unless changes(mcring_handoff_progress_ratio[15m]) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "A pool change makes no progress at {{ $labels.instance }}"
          description: Keep removed backends running. `mcring status` says what is in the way.

      - alert: McringConfigRefused
        expr: mcring_config_refused == 1 or mcring_secrets_refused == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has refused its file, or a certificate"
          description: It serves by the one before, and would not start again. `mcring status` has the error.

      - alert: McringDnsFailing
        expr: mcring_dns_names_failing > 0 or mcring_dns_problem == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} cannot follow DNS"
          description: It keeps the backends that it last knew, which holds back a change of the pool.

      - alert: McringMemoryTight
        expr: mcring_buffered_bytes / mcring_buffered_limit_bytes > 0.75
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} is slowing clients down for lack of memory"
          description: Raise max_memory, or find the client that does not read its replies.

      - alert: McringConnectionsRefused
        expr: increase(mcring_connections_refused_total[5m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} is turning clients away"
          description: Raise max_connections or the open-file limit.
