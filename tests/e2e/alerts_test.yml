# For `promtool test rules`: the rules that join several series.
rule_files: [../../config/alerts.yml]
tests:
  - interval: 1m
    input_series:
      - {series: 'mcring_backend_requests_total{job="j",instance="p",backend="a",command="get"}', values: 0+60000x40}
      - {series: 'mcring_backend_requests_total{job="j",instance="p",backend="b",command="get"}', values: 0+20000x40}
      - {series: 'mcring_backend_ring_share_ratio{job="j",instance="p",backend="a"}', values: 0.25+0x40}
      - {series: 'mcring_backend_ring_share_ratio{job="j",instance="p",backend="b"}', values: 0.75+0x40}
      - {series: 'mcring_backend_up{job="j",instance="p",backend="a"}', values: 0+0x40}
      - {series: 'mcring_backend_up{job="j",instance="p",backend="b"}', values: 0+0x40}
      - {series: 'mcring_backend_failover{job="j",instance="p",backend="a"}', values: 2+0x40}
      - {series: 'mcring_backend_failover{job="j",instance="p",backend="b"}', values: 0+0x40}
      - {series: 'mcring_handoff_active{job="j",instance="p"}', values: 1+0x40}
      - {series: 'mcring_handoff_active{job="j",instance="q"}', values: 1+0x40}
      - {series: 'mcring_handoff_keys_swept{job="j",instance="p"}', values: 0+1000x40}
      - {series: 'mcring_handoff_keys_swept{job="j",instance="q"}', values: 7+0x40}
    promql_expr_test:
      - expr: count by (alertname, backend, instance) (ALERTS{alertstate="firing"})
        eval_time: 40m
        exp_samples:
          - {labels: '{alertname="McringLoadImbalance",backend="a"}', value: 1}
          - {labels: '{alertname="McringBackendFailedOver",backend="a"}', value: 1}
          - {labels: '{alertname="McringBackendUnreachable",backend="b",instance="p"}', value: 1}
          - {labels: '{alertname="McringHandoffStuck",instance="q"}', value: 1}
