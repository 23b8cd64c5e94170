# Three nodes for development, with no logins. Clients on this machine connect to localhost:19092, and containers
# of this project to headrace-1:9092.
x-node: &node
  build: .
  restart: unless-stopped
  stop_grace_period: 30s
  environment:
    HEADRACE_INSECURE: "true"
    HEADRACE_SEEDS: headrace-1,headrace-2,headrace-3
  healthcheck:
    test: [CMD, bash, -c, "exec 3<>/dev/tcp/localhost/9092 && printf 'GET /readyz HTTP/1.0\\r\\n\\r\\n' >&3 && head -1 <&3 | grep -q ' 200 '"]
    interval: 5s
    start_period: 2m

services:
  headrace-1:
    <<: *node
    command:
      - start
      - --advertise=headrace-1
      - --peer-advertise=headrace-1
      - --listener=name=host,port=19092,advertise=localhost:19092
    ports: ["127.0.0.1:19092:19092"]
    volumes: ["headrace-1:/var/lib/headrace"]
  headrace-2:
    <<: *node
    command:
      - start
      - --advertise=headrace-2
      - --peer-advertise=headrace-2
      - --listener=name=host,port=19093,advertise=localhost:19093
    ports: ["127.0.0.1:19093:19093"]
    volumes: ["headrace-2:/var/lib/headrace"]
  headrace-3:
    <<: *node
    command:
      - start
      - --advertise=headrace-3
      - --peer-advertise=headrace-3
      - --listener=name=host,port=19094,advertise=localhost:19094
    ports: ["127.0.0.1:19094:19094"]
    volumes: ["headrace-3:/var/lib/headrace"]

volumes:
  headrace-1:
  headrace-2:
  headrace-3:
