groups:
  - name: showtell
    rules:
      - alert: ShowtellUnreachable
        expr: up{job="showtell"} == 0
        for: 30s
        annotations:
          summary: The status service at {{ $labels.instance }} does not answer.
      - alert: ShowtellCannotLearn
        expr: showtell_ready == 0
        for: 30s
        annotations:
          summary: The system cannot learn; /readyz says what is missing.
      - alert: ShowtellServiceDown
        expr: showtell_state{state=~"gone|stuck|problem"} == 1
        for: 1m
        annotations:
          summary: "{{ $labels.service }} on {{ $labels.host }}: {{ $labels.state }}; see /status."
      - alert: ShowtellServiceSlow
        expr: showtell_state{state="slow"} == 1
        for: 5m
        annotations:
          summary: "{{ $labels.service }} on {{ $labels.host }} is slow; see /status."
      - alert: ShowtellErrors
        expr: increase(showtell_events_total{kind=~"errors|malformed|refused"}[5m]) > 10
        annotations:
          summary: "{{ $labels.service }} on {{ $labels.host }} counts many: {{ $labels.kind }}."
