# Set POSTGRES_PASSWORD, and AGQ_URL and AGQ_PROXIES if a proxy stands in front, in a file .env. See docs/deployment.md.
name: agq

x-agq: &agq
  build: .
  restart: unless-stopped
  environment:
    DATABASE_URL: postgresql://agq:${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}@postgres/agq
    REDIS_URL: redis://redis/0
    AGQ_URL: ${AGQ_URL:-}
    AGQ_SOURCES: /etc/agq/sources.toml
  env_file: .env # for single sign-on, and the credentials of survey sources
  volumes: ["./config:/etc/agq:ro"]

x-worker: &worker
  <<: *agq
  depends_on:
    web: {condition: service_healthy} # which has migrated the database by then
  healthcheck:
    test: celery -A agq_site.celery inspect ping --timeout 10 --destination celery@$$HOSTNAME
    interval: 60s
    timeout: 30s
    start_period: 30s

services:
  web:
    <<: *agq
    command: agq serve --host 0.0.0.0 --port 8000
    ports: ["127.0.0.1:8000:8000"]
    volumes: ["home:/var/lib/agq", "./config:/etc/agq:ro"]
    depends_on:
      postgres: {condition: service_healthy}
      redis: {condition: service_healthy}
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/ready/')"]
      interval: 10s
      start_period: 60s

  questions:
    <<: *worker
    command: celery -A agq_site.celery worker --queues questions --concurrency 1
  labels:
    <<: *worker
    command: celery -A agq_site.celery worker --queues labels --concurrency 1
  bulk:
    <<: *worker
    command: celery -A agq_site.celery worker --queues bulk,mining --concurrency 2
  beat:
    <<: *worker
    command: celery -A agq_site.celery beat
    healthcheck: {disable: true}

  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: agq
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      test: pg_isready --host 127.0.0.1 --username agq
      interval: 5s

  redis:
    image: redis:7
    restart: unless-stopped
    command: redis-server --save "" # it carries only wake-ups, so it keeps nothing
    healthcheck:
      test: redis-cli ping
      interval: 5s

volumes:
  database:
  home:
