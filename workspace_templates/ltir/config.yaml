registry:
  - ./trackers.ini
stack: stack.yaml
