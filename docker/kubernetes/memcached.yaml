# The pool. Scale it with: kubectl scale statefulset memcached --replicas=4
apiVersion: v1
kind: Service
metadata:
  name: memcached
spec:
  clusterIP: None  # Headless, so that DNS lists each pod.
  selector:
    app.kubernetes.io/name: memcached
  ports:
    - name: memcache  # Gives the SRV records _memcache._tcp.memcached.
      port: 11211
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: memcached
spec:
  serviceName: memcached
  replicas: 3
  minReadySeconds: 120  # Time for a new pod to get its keys before the next comes or goes, at the first start too.
  selector:
    matchLabels:
      app.kubernetes.io/name: memcached
  template:
    metadata:
      labels:
        app.kubernetes.io/name: memcached
    spec:
      terminationGracePeriodSeconds: 190
      automountServiceAccountToken: false
      containers:
        - name: memcached
          image: memcached:1.6-alpine
          args: [memcached, --memory-limit=256, --conn-limit=8192]
          ports:
            - name: memcache
              containerPort: 11211
          lifecycle:
            # A pod leaves DNS as soon as it is deleted. It must then run on while its keys are handed off.
            preStop:
              sleep:
                seconds: 180
          readinessProbe:
            tcpSocket:
              port: memcache
            periodSeconds: 5
          resources:
            requests:
              cpu: 100m
              memory: 384Mi
            limits:
              memory: 384Mi
          securityContext:
            runAsNonRoot: true
            runAsUser: 11211
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities:
              drop: [ALL]
            seccompProfile:
              type: RuntimeDefault
