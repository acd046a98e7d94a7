# docs/reference/deployment.md says what to put in .env, beside this file.
name: splitsight

x-service: &service
  restart: unless-stopped
  # Unlike the default driver, this one rotates its files.
  logging:
    driver: local

x-splitsight: &splitsight
  <<: *service
  build:
    context: ..
    dockerfile: docker/Dockerfile
  init: true
  stop_grace_period: 30s
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  # Any other variable of docs/reference/configuration.md goes there too.
  env_file: .env
  environment:
    SPLITSIGHT_PUBLIC_URL: https://${DOMAIN:?set it in docker/.env}
    SPLITSIGHT_SECRET_KEY: ${SPLITSIGHT_SECRET_KEY:?set it in docker/.env}
    DATABASE_URL: postgres://splitsight:${POSTGRES_PASSWORD:?set it in docker/.env}@postgres:5432/splitsight
    REDIS_URL: redis://:${REDIS_PASSWORD:?set it in docker/.env}@redis:6379/0
  volumes:
    - data:/data
  depends_on:
    postgres:
      condition: service_healthy
    redis:
      condition: service_started

services:
  proxy:
    <<: *service
    image: caddy:2
    ports: ["80:80", "443:443"]
    environment:
      DOMAIN: ${DOMAIN:?set it in docker/.env}
      TLS: ${TLS:?set it in docker/.env}
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
      - ./certificates:/certificates:ro
      - proxy:/data
    depends_on: [web]

  # It publishes no port, since it believes the proxy's headers.
  web:
    <<: *splitsight
    command: [serve, --host, 0.0.0.0, --no-workers]
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import urllib.request; urllib.request.urlopen("http://127.0.0.1:8000/readyz")
      start_period: 60s

  worker:
    <<: *splitsight
    command: [worker, --queues, default, video]

  gpu-worker:
    <<: *splitsight
    profiles: [gpu]
    build:
      context: ..
      dockerfile: docker/Dockerfile
      args:
        DEVICE: cuda
    command: [worker, --queues, video]
    deploy:
      resources:
        reservations:
          devices:
            - driver: nvidia
              count: 1
              capabilities: [gpu]

  postgres:
    <<: *service
    image: postgres:17
    command:
      - postgres
      # The site takes up to 40 and each machine of workers up to 20, of 100 by default.
      - --max_connections=300
      # A worker's machine that loses power would otherwise keep its row locks for two hours.
      - --tcp_keepalives_idle=20
      - --tcp_keepalives_interval=5
      - --tcp_keepalives_count=3
    shm_size: 256mb
    environment:
      POSTGRES_USER: splitsight
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in docker/.env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, since the server that makes the database on a first start has only a socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, splitsight]
      interval: 3s
      retries: 40

  redis:
    <<: *service
    image: redis:7
    command:
      - redis-server
      - --appendonly
      - "yes"
      - --maxmemory-policy
      - noeviction
      - --requirepass
      - ${REDIS_PASSWORD:?set it in docker/.env}
    volumes:
      - redis:/data

volumes:
  data:
  postgres:
  proxy:
  redis:
