# An application with mcring as a native sidecar, which starts before it and stops after it.
apiVersion: v1
kind: ConfigMap
metadata:
  name: mcring
data:
  mcring.yaml: |
    listen: 127.0.0.1:11211   # for this pod alone
    admin: 0.0.0.0:9150       # for the kubelet and Prometheus
    threads: 1
    max_memory: 64MiB
    drain_period: 0s          # a native sidecar is stopped only once the application has gone
    log_format: json
    backends:
      - srv: _memcache._tcp.memcached
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: app
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/name: app
  template:
    metadata:
      labels:
        app.kubernetes.io/name: app
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9150"
    spec:
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        seccompProfile:
          type: RuntimeDefault
      initContainers:
        - name: mcring
          image: mcring:0.1.0  # Build docker/Dockerfile, push it to your registry, and name it here.
          restartPolicy: Always
          ports:
            - name: mcring-admin
              containerPort: 9150
          volumeMounts:
            - name: mcring
              mountPath: /etc/mcring  # Not by subPath, which never sees an edit.
              readOnly: true
          startupProbe:
            httpGet:
              path: /ready
              port: 9150
            periodSeconds: 1
            failureThreshold: 30
          readinessProbe:
            httpGet:
              path: /ready
              port: 9150
          livenessProbe:
            httpGet:
              path: /live
              port: 9150
            timeoutSeconds: 5
          resources:
            requests:
              cpu: 50m
              memory: 32Mi
            limits:
              cpu: "1"
              memory: 160Mi  # max_memory, a handoff's 16 MiB of keys, and room for the kernel's socket buffers.
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities:
              drop: [ALL]
      containers:
        - name: app  # Stands for yours, whose memcached is at 127.0.0.1:11211.
          image: busybox:1.37
          command:
            - sh
            - -c
            - trap exit TERM; while printf 'ma visits N0 v\r\nquit\r\n' | nc 127.0.0.1 11211; do sleep 5; done
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop: [ALL]
      volumes:
        - name: mcring
          configMap:
            name: mcring
