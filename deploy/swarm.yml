# All but the stations, as a Docker Swarm stack. Swarm maps no devices, so stations join with
# deploy/station.yml. docs/guide/deployment.md has the three steps before:
#   IMAGE=registry.example/showtell docker stack deploy -c deploy/swarm.yml showtell
version: "3.9"

x-tmp: &tmp {type: tmpfs, target: /tmp, tmpfs: {size: 2147483648}}
x-labels: &labels {org.opencontainers.image.title: showtell}
# A volume lives on one node, so whatever has one that matters is pinned there.
x-pinned: &pinned
  labels: *labels
  endpoint_mode: dnsrr
  placement: {constraints: [node.labels.showtell == home]}

x-service: &service
  image: ${IMAGE:-showtell}
  hostname: "{{.Node.Hostname}}-{{.Task.Slot}}"
  init: true
  read_only: true
  cap_drop: [ALL]
  logging:
    driver: json-file
    options: {max-size: 10m, max-file: "3"}
  environment: &on-the-bus
    SHOWTELL_MACHINE: &node "{{.Node.Hostname}}"
    SHOWTELL_HUB: hub:7700
    SHOWTELL_KEY_FILE: /run/secrets/showtell-key
  secrets:
    - {source: showtell-key, uid: "10001", gid: "10001", mode: 0400}
  volumes: [*tmp]
  deploy: {labels: *labels}

services:
  hub:
    <<: *service
    command: showtell run hub
    environment: {SHOWTELL_MACHINE: *node}
    secrets: []
    volumes: [*tmp, "hub-keys:/keys"]
    ports:
      - {mode: host, target: 7700, published: 7700}
      - {mode: host, target: 7701, published: 7701}
      - {mode: host, target: 7702, published: 7702}
      - {mode: host, target: 7703, published: 7703}
      - {mode: host, target: 7704, published: 7704}
    deploy: *pinned

  memory:
    <<: *service
    command: showtell run memory
    environment:
      <<: *on-the-bus
      SHOWTELL_MIN_CONFIDENCE: ${SHOWTELL_MIN_CONFIDENCE:-}
      SHOWTELL_SIGHTINGS: ${SHOWTELL_SIGHTINGS:-}
      SHOWTELL_HISTORY__DAYS: ${SHOWTELL_HISTORY__DAYS:-}
      SHOWTELL_HISTORY__MEGABYTES: ${SHOWTELL_HISTORY__MEGABYTES:-}
    volumes: [*tmp, "memory:/data", "models:/models"]
    deploy: *pinned

  vision:
    <<: *service
    command: showtell run vision
    volumes: [*tmp, "models:/models"]
    deploy:
      labels: *labels
      replicas: ${SHOWTELL_WORKERS:-2}

  files:
    <<: *service
    command: showtell run files

  dialogue:
    <<: *service
    command: showtell run dialogue

  bridge: # set BRIDGE_REPLICAS=1, and SHOWTELL_MQTT__URL or SHOWTELL_WEBHOOKS
    <<: *service
    command: showtell run bridge
    environment:
      <<: *on-the-bus
      SHOWTELL_MQTT__URL: ${SHOWTELL_MQTT__URL:-}
      SHOWTELL_MQTT__USERNAME: ${SHOWTELL_MQTT__USERNAME:-}
      SHOWTELL_MQTT__PASSWORD: ${SHOWTELL_MQTT__PASSWORD:-}
      SHOWTELL_MQTT__PREFIX: ${SHOWTELL_MQTT__PREFIX:-}
      SHOWTELL_MQTT__DISCOVERY: ${SHOWTELL_MQTT__DISCOVERY:-}
      SHOWTELL_MQTT__DISCOVERY_PREFIX: ${SHOWTELL_MQTT__DISCOVERY_PREFIX:-}
      SHOWTELL_MQTT__BIRTH_TOPIC: ${SHOWTELL_MQTT__BIRTH_TOPIC:-}
      SHOWTELL_MQTT__PICTURES: ${SHOWTELL_MQTT__PICTURES:-}
      SHOWTELL_WEBHOOKS: ${SHOWTELL_WEBHOOKS:-}
    deploy:
      labels: *labels
      replicas: ${BRIDGE_REPLICAS:-0}

  status:
    <<: *service
    command: showtell run status
    environment:
      <<: *on-the-bus
      SHOWTELL_TLS: "true"
      SHOWTELL_CONSOLE: ${SHOWTELL_CONSOLE:-127.0.0.1:8000}
    volumes: [*tmp, "console-keys:/keys"]
    ports:
      - {mode: host, target: 8000, published: 8000}
    deploy: *pinned

secrets:
  showtell-key: {external: true}

volumes:
  memory:
  models:
  console-keys:
  hub-keys: {external: true, name: showtell-hub-keys}
