# Three memcached and the proxy: docker compose -f docker/compose.yaml up
# Clients connect to 127.0.0.1:11211, and the status page is at http://127.0.0.1:9150/.
# To grow the pool, warm: docker compose -f docker/compose.yaml up -d --scale memcached=4
name: mcring

services:
  memcached:
    image: memcached:1.6-alpine
    command: [memcached, --memory-limit=256]
    deploy:
      replicas: 3

  mcring:
    build:
      context: ..
      dockerfile: docker/Dockerfile
    image: mcring
    depends_on: [memcached]
    environment:
      MCRING_BACKEND: dns:memcached:11211
      MCRING_LISTEN: 0.0.0.0:11211
      MCRING_ADMIN: 0.0.0.0:9150
    ports:
      - 127.0.0.1:11211:11211
      - 127.0.0.1:9150:9150
    read_only: true
    cap_drop: [ALL]
    security_opt: [no-new-privileges:true]
    stop_grace_period: 15s
