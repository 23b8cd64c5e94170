# Three nodes with no logins, which any pod can reach. docs/install.md says how to secure, grow and shrink them.
apiVersion: v1
kind: Service
metadata:
  name: headrace
spec:
  clusterIP: None
  # Nodes must find each other before any of them can be ready.
  publishNotReadyAddresses: true
  selector:
    app.kubernetes.io/name: headrace
  ports:
    - {name: kafka, port: 9092}
    - {name: peer, port: 10092}
    - {name: raft, port: 11092}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: headrace
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: headrace
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: headrace
spec:
  serviceName: headrace
  replicas: 3
  # Forming needs every seed, and a restart a majority, so no pod may wait for the one before it.
  podManagementPolicy: Parallel
  selector:
    matchLabels:
      app.kubernetes.io/name: headrace
  template:
    metadata:
      labels:
        app.kubernetes.io/name: headrace
    spec:
      terminationGracePeriodSeconds: 30
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        fsGroup: 10092
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm:
                topologyKey: kubernetes.io/hostname
                labelSelector:
                  matchLabels:
                    app.kubernetes.io/name: headrace
      containers:
        - name: headrace
          image: headrace:0.1.0-SNAPSHOT
          args:
            - start
            - --insecure
            - --advertise=$(POD).headrace.$(NAMESPACE).svc
            - --peer-advertise=$(POD).headrace.$(NAMESPACE).svc
            - --seeds=headrace-0.headrace.$(NAMESPACE).svc,headrace-1.headrace.$(NAMESPACE).svc,headrace-2.headrace.$(NAMESPACE).svc
            - --ops-port=9093
            - --set=http.allowed.hosts=headrace,*.headrace,headrace.$(NAMESPACE),*.svc,*.svc.cluster.local
          env:
            - name: POD
              valueFrom: {fieldRef: {fieldPath: metadata.name}}
            - name: NAMESPACE
              valueFrom: {fieldRef: {fieldPath: metadata.namespace}}
          ports:
            - {name: kafka, containerPort: 9092}
            - {name: ops, containerPort: 9093}
            - {name: peer, containerPort: 10092}
            - {name: raft, containerPort: 11092}
          startupProbe:
            httpGet: {path: /healthz, port: ops}
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /healthz, port: ops}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: ops}
            periodSeconds: 2
            timeoutSeconds: 2
          resources:
            requests: {cpu: "1", memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /var/lib/headrace}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests:
            storage: 50Gi
