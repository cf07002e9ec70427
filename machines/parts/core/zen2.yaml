extends: parts/core/zen
with_rule:
  amd_zen_events:
    aliases: {stalled-cycles-frontend: event=0xa9, stalled-cycles-backend: null}
