# PostgreSQL, three workers and the review pages.
# Put POSTGRES_PASSWORD (letters and digits) and your QUOTEPROOF_ settings in .env beside this file, then:
#   docker compose up -d
#   docker compose exec pages quoteproof user add NAME
x-quoteproof: &quoteproof
  build:
    context: ../..
    dockerfile: docs/deploy/Dockerfile
  env_file: .env
  environment:
    QUOTEPROOF_DATABASE_URL: postgresql://quoteproof:${POSTGRES_PASSWORD:?}@database/quoteproof
    QUOTEPROOF_WEB__PUBLIC_URL: ${QUOTEPROOF_WEB__PUBLIC_URL:-http://127.0.0.1:8750}
  volumes: ["data:/data"]
  depends_on:
    database: {condition: service_healthy}
  init: true
  restart: unless-stopped
  stop_grace_period: 150s

services:
  database:
    image: postgres:15
    environment:
      POSTGRES_USER: quoteproof
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, quoteproof]
      interval: 5s
    restart: unless-stopped
  worker:
    <<: *quoteproof
    command: [worker]
    deploy: {replicas: 3}
  pages:
    <<: *quoteproof
    command: [serve]
    ports: ["127.0.0.1:8750:8750"]

volumes:
  data:
  database:
