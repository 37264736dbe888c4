# Measures every card of 16 nodes with 8 each. Set the image, the two counts and the claim, then:
#     kubectl label nodes NODE... rafter-accept=yes
#     kubectl get nodes -l rafter-accept=yes --no-headers -o custom-columns=:metadata.name >hosts.txt
#     kubectl apply -f accept-job.yaml
# When it has ended, wherever the claim is mounted:
#     rafter fleet /runs --expect h100-sxm --cards 128 --hosts hosts.txt
apiVersion: batch/v1
kind: Job
metadata:
  name: rafter-accept
spec:
  completions: 16
  parallelism: 16
  # A node with a bad card fails its pod. It is not tried again, and the others go on.
  # This needs Kubernetes 1.29.
  completionMode: Indexed
  backoffLimitPerIndex: 0
  activeDeadlineSeconds: 1800
  template:
    metadata:
      labels:
        app: rafter-accept
    spec:
      restartPolicy: Never
      # Gives the pod its node's host name, which is what a run records.
      hostNetwork: true
      nodeSelector:
        rafter-accept: "yes"
      # This lapses when a pod ends. So a node that offers seven cards gets no pod, and its pod runs
      # on a node that has finished. --hosts then names the node that was left out.
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: kubernetes.io/hostname
              labelSelector:
                matchLabels:
                  app: rafter-accept
      tolerations:
        - key: nvidia.com/gpu
          operator: Exists
          effect: NoSchedule
      containers:
        - name: bench
          # Any image with rafter on its PATH, and cuBLASLt.
          image: registry.example.com/rafter:0.1.0
          command:
            - rafter
            - bench
            - --device=all
            - --time-only
            - --precision=bf16:tensor,fp8:tensor
            - --sustain=60
            - -o
            # A second pod on a node must not replace the first one's evidence.
            - /runs/%h-%d-pod$(JOB_COMPLETION_INDEX).json
          resources:
            limits:
              nvidia.com/gpu: 8
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: runs
              mountPath: /runs
      volumes:
        - name: runs
          persistentVolumeClaim:
            claimName: rafter-runs # ReadWriteMany
