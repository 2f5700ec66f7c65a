# Every machine reports the same outbox and urgent turns, so those rules take the maximum.
groups:
  - name: botsa
    rules:
      - alert: BotsaDown
        expr: up{job="botsa"} == 0 or absent(up{job="botsa"})
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: Botsa does not answer, or refuses BOTSA_METRICS_TOKEN. Read its log.

      - alert: BotsaDatabaseDown
        expr: botsa_database_up == 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: No message can be stored or answered. /readyz says why.

      - alert: BotsaUrgentTurnWaiting
        expr: max(botsa_urgent_waiting) > 0
        for: 10m
        labels: { severity: critical }
        annotations:
          summary: An urgent message has waited ten minutes. Take it and read it in the console.

      - alert: BotsaTurnsAway
        expr: sum by (channel) (rate(botsa_refusals_total{status="503"}[2m])) > 0
        for: 3m
        labels: { severity: critical }
        annotations:
          summary: "Messages on {{ $labels.channel }} get 503. Read /readyz, or add workers."

      - alert: BotsaOutboxStuck
        expr: max(botsa_outbox_oldest_seconds) > 300
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: A reply has waited five minutes. Check the provider and the account's balance.

      - alert: BotsaSpoolStuck
        expr: max(botsa_spool_oldest_seconds) > 300
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: A message has waited five minutes to be read. Read /readyz, or add workers.

      - alert: BotsaClassifierDown
        expr: botsa_classifier_up == 0
        labels: { severity: critical }
        annotations:
          summary: Only the plainest emergencies are recognised. Run botsa doctor.

      - alert: BotsaSendsFail
        expr: max by (channel) (botsa_channel_failing) == 1
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "A quarter of replies on {{ $labels.channel }} are lost. Run botsa doctor."

      - alert: BotsaAlertsFail
        expr: max(botsa_alert_targets_failing) > 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: Botsa's own alerts do not reach one of their targets. Run botsa doctor.

      - alert: BotsaCountsHidden
        expr: botsa_counts_hidden == 1
        labels: { severity: warning }
        annotations:
          summary: Most of these rules cannot fire until BOTSA_METRICS_TOKEN is set.

      - alert: BotsaRefusesItsProvider
        expr: >
          sum by (channel) (rate(botsa_refusals_total{status=~"4.."}[15m])) > 0
          unless sum by (channel) (rate(botsa_turns_total[15m])) > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: >-
            Requests on {{ $labels.channel }} are refused, and none is answered. Check the channel's
            secret or token, and BOTSA_PUBLIC_URL. The log has the status.

      - alert: BotsaSilent
        # Not `== 0`: a channel that was turned off by mistake has no series at all.
        expr: >
          sum by (channel) (increase(botsa_turns_total[6h] offset 1d)) > 50
          unless sum by (channel) (increase(botsa_turns_total[6h])) > 0
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.channel }} has been silent for six hours that were busy yesterday."

      - alert: BotsaSlow
        expr: histogram_quantile(0.99, sum by (le) (rate(botsa_turn_seconds_bucket[5m]))) > 1
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: One turn in a hundred takes over a second. Check the database, or add workers.

      - alert: BotsaRedisDown
        expr: botsa_redis_up == 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: Redis does not answer. Conversations go on without it.

      - alert: BotsaFaqNotServed
        expr: botsa_build_failed == 1
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: The newest FAQ change could not be indexed, so the one before is served.
