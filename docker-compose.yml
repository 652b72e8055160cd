# The whole system on one machine: `docker compose up`, then click the address that it prints.
# docs/guide/deployment.md has the variables, and the files for several machines.

x-service: &service
  extends: {file: deploy/service.yml, service: service}
  depends_on:
    hub: {condition: service_healthy}
  environment: &on-the-bus
    SHOWTELL_HUB: hub:7700
    SHOWTELL_KEY_FILE: /bus/machine.key
  volumes: ["bus-key:/bus:ro"]

services:
  hub:
    extends: {file: deploy/service.yml, service: service}
    build:
      context: .
      dockerfile: deploy/Dockerfile
      args: [BASE_IMAGE, EXTRAS, SYSTEM_PACKAGES, PIP_NO_INDEX]
    command: showtell run hub
    environment:
      SHOWTELL_KEY_FILE: /bus/machine.key
    volumes: ["hub-keys:/keys", "bus-key:/bus"]
    ports: ["${SHOWTELL_HOST:-127.0.0.1}:${HUB_PORTS:-7700-7704}:7700-7704"]

  capture:
    <<: *service
    extends: {file: deploy/service.yml, service: capture}

  files: # tracks the things in uploads
    <<: *service
    command: showtell run files

  vision:
    <<: *service
    command: showtell run vision
    volumes: ["bus-key:/bus:ro", "models:/models"]
    deploy:
      replicas: ${SHOWTELL_WORKERS:-1}

  memory:
    <<: *service
    extends: {file: deploy/service.yml, service: memory}
    volumes: ["bus-key:/bus:ro", "memory:/data", "models:/models"]

  dialogue:
    <<: *service
    command: showtell run dialogue

  speech:
    <<: *service
    extends: {file: deploy/service.yml, service: speech}
    volumes: ["bus-key:/bus:ro", "models:/models"]
    deploy:
      replicas: ${SPEECH_REPLICAS:-1}

  bridge: # runs only if one of the two variables is set
    <<: *service
    extends:
      file: deploy/service.yml
      service: bridge${SHOWTELL_MQTT__URL:+-mqtt}${SHOWTELL_WEBHOOKS:+-webhooks}

  status:
    <<: *service
    command: showtell run status
    environment:
      <<: *on-the-bus
      SHOWTELL_CONSOLE: ${SHOWTELL_CONSOLE:-${SHOWTELL_HOST:-127.0.0.1}:${SHOWTELL_PORT:-8000}}
      SHOWTELL_ALLOWED_HOSTS:
      SHOWTELL_ALLOWED_ORIGINS:
      SHOWTELL_TOKEN:
      SHOWTELL_READ_TOKEN:
      SHOWTELL_TLS:
    volumes: ["bus-key:/bus:ro", "console-keys:/keys"]
    ports: ["${SHOWTELL_HOST:-127.0.0.1}:${SHOWTELL_PORT:-8000}:8000"]

volumes:
  memory: # all that was taught
  models:
  hub-keys: # the hub's secret key, and the list of machines that may connect
  bus-key: # the key of this machine's services
  console-keys: # the tokens and the certificate
