# Prometheus rules. They take each job for one cluster. Add an alert on `up`, for when no node answers at all.
groups:
  - name: headrace
    rules:
      - alert: HeadracePartitionsWithoutLeader
        expr: max by (job) (headrace_leaderless_partitions) > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $value }} partitions can be neither read nor written"
          description: "Run `headrace cluster status`, and start the nodes that they wait for."
      - alert: HeadracePartitionsBelowMinimum
        expr: max by (job) (headrace_below_minimum_partitions) > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $value }} partitions refuse acks=all"
          description: "Run `headrace cluster status`, and start the nodes that are down."
      - alert: HeadraceNoController
        expr: headrace_has_controller == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} knows of no controller"
          description: "Start a majority of the voters, or mend the network between them."
      - alert: HeadraceStorageFailed
        expr: headrace_storage_failed == 1
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} has stopped writing"
          description: "Its log names the failed write. Check the disk, and restart the node."
      - alert: HeadraceDamagedPartitions
        expr: headrace_damaged_partitions > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} has {{ $value }} damaged replicas"
          description: "Follow \"Damage\" in docs/operations.md."
      - alert: HeadraceDiskFull
        expr: headrace_disk_nearly_full == 1
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} refuses records for lack of space"
          description: "Shorten retention, delete topics or add a node. Never delete its files by hand."
      - alert: HeadraceDiskFilling
        expr: headrace_disk_free_bytes / headrace_disk_size_bytes < 0.15
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has {{ $value | humanizePercentage }} of its disk left"
          description: "Shorten retention, delete topics or add a node."
      - alert: HeadraceNodeDead
        expr: max by (job) (headrace_dead_nodes) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} nodes are dead"
          description: "Start them, or forget those that are gone for good."
      - alert: HeadraceUnderReplicated
        expr: max by (job) (headrace_under_replicated_partitions) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} partitions have a replica out of sync"
          description: "Run `headrace cluster status`."
      - alert: HeadraceSlowSyncs
        expr: rate(headrace_journal_sync_seconds_sum[5m]) / rate(headrace_journal_syncs_total[5m]) > 0.1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "A sync takes {{ $value | humanizeDuration }} on {{ $labels.instance }}"
          description: "Every acknowledgement waits for one. Check the disk, or drain the node."
      - alert: HeadraceGroupBehind
        expr: max by (job, group, topic) (headrace_group_lag_seconds) > 900
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.group }} is {{ $value | humanizeDuration }} behind on {{ $labels.topic }}"
          description: "Run `headrace group describe` for its members, pauses and flow rules."
      - alert: HeadraceTransactionStuck
        expr: headrace_transaction_oldest_age_seconds > 1200
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "A transaction on {{ $labels.instance }} has been open for {{ $value | humanizeDuration }}"
          description: "It holds back read_committed consumers. See docs/transactions.md."
      - alert: HeadraceCoordinatorMemory
        expr: max by (job, instance) (headrace_coordinator_bytes / headrace_coordinator_limit_bytes) > 0.5
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "A coordinator on {{ $labels.instance }} uses over half of its memory"
          description: "A failover may not fit. Delete unused groups, or raise the heap."
      - alert: HeadraceCertificateExpiring
        expr: headrace_tls_certificate_expiry_timestamp_seconds - time() < 14 * 86400
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "A certificate of {{ $labels.instance }} expires in {{ $value | humanizeDuration }}"
          description: "Renew it as docs/tls.md says. No restart is needed."
      - alert: HeadraceCertificateRefused
        expr: headrace_tls_reload_failing == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} refuses its changed TLS files"
          description: "It goes on with the old ones, and its log says why."
