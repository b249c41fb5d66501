# A lab's server. It needs three lines in a file named .env: see docs/guides/deployment.md.
name: earmark

x-service: &service
  restart: unless-stopped
  logging:
    driver: local

x-earmark: &earmark
  <<: *service
  build:
    context: .
    dockerfile: platform/Dockerfile
  init: true
  environment:
    EARMARK_HOME: /data
    EARMARK_PUBLIC_URL: ${EARMARK_PUBLIC_URL:?write it in .env, such as https://listen.example.org}
    # No port is published but the proxy's, and its address changes.
    EARMARK_PROXIES: 0.0.0.0/0,::/0
    EARMARK_SECRET_KEY: ${EARMARK_SECRET_KEY:?write it in .env, from openssl rand -hex 32}
    DATABASE_URL: postgres://earmark@postgres:5432/earmark
    # Beside the URL, so that it may hold any character.
    PGPASSWORD: &password ${POSTGRES_PASSWORD:?write it in .env, from openssl rand -hex 32}
    REDIS_URL: redis://redis:6379/0
  volumes:
    - data:/data

services:
  proxy:
    <<: *service
    image: caddy:2
    # Caddy would take a slash at the end of the URL for the only path to pass on.
    command:
      - sh
      - -c
      - EARMARK_PUBLIC_URL=$${EARMARK_PUBLIC_URL%/} exec caddy run --config /etc/caddy/Caddyfile
    environment:
      EARMARK_PUBLIC_URL: ${EARMARK_PUBLIC_URL}
    ports: ["80:80", "443:443"]
    volumes:
      - ./platform/Caddyfile:/etc/caddy/Caddyfile:ro
      - certificates:/data
    healthcheck:
      test: [CMD, nc, -z, 127.0.0.1, "80"]
    depends_on:
      web: {condition: service_healthy}

  web:
    <<: *earmark
    command: [earmark, serve, --host, 0.0.0.0, --port, "8000"]
    healthcheck:
      test: [CMD, curl, -fsS, "http://127.0.0.1:8000/healthz"]
      interval: 10s
      start_period: 2m
    depends_on:
      postgres: {condition: service_healthy}

  worker:
    <<: *earmark
    command: [earmark, worker]
    # A quarter of the others' share: listeners come before reports.
    cpu_shares: 256
    healthcheck:
      test: [CMD, curl, -fsS, -H, "Host: localhost", "http://web:8000/healthz/worker"]
      interval: 10s
      start_period: 2m
    depends_on:
      postgres: {condition: service_healthy}
      redis: {condition: service_healthy}

  postgres:
    <<: *service
    image: postgres:17
    # The web server and a busy worker come near the default of 100.
    command: [postgres, -c, max_connections=200]
    environment:
      POSTGRES_USER: earmark
      POSTGRES_PASSWORD: *password
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, which the temporary server of its first start does not offer.
      test: [CMD, pg_isready, -h, 127.0.0.1, -p, "5432", -U, earmark]
      interval: 5s
      start_period: 1m

  redis:
    <<: *service
    image: redis:7
    # It keeps nothing: jobs are rows in the database.
    command: [redis-server, --port, "6379", --save, ""]
    healthcheck:
      test: [CMD, redis-cli, -p, "6379", ping]
      interval: 5s

volumes:
  certificates:
  data:
  database:
