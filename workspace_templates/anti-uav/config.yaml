registry:
  - ./trackers.ini
stack: stack.yaml
report:
  index:
    - type: benchmark_report
