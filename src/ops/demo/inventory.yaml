# The demo's nodes and storage. Edit this, and load your changes with `daytwo import`.
nodes:
  - hostname: cp1
    role: manager
    addresses: [10.0.0.10]
    base: debian@12
    constraints: cores=4 mem=8G
    hardware: arch=amd64 cores=8 mem=16G
    labels: {zone: a}
  - {hostname: w1, addresses: [10.0.0.11], hardware: arch=amd64 cores=16 mem=64G, labels: {zone: a}}
  - {hostname: w2, addresses: [10.0.0.12], hardware: arch=amd64 cores=16 mem=64G, labels: {zone: b}}
  - {hostname: w3, addresses: [10.0.0.13], hardware: arch=amd64 cores=16 mem=64G, labels: {zone: c}}
  - {hostname: w4, addresses: [10.0.0.14], hardware: arch=arm64 cores=2 mem=4G, labels: {zone: c}}
tasks:
  - {id: web.1, node: w1, service: web, state: running}
  - {id: web.2, node: w4, service: web, state: running}
  - {id: db.1, node: w2, service: db, state: running}
osds:
  - {id: 0, host: w1, version: 18.2.4, deviceClass: ssd}
  - {id: 1, host: w1, version: 18.2.4, deviceClass: ssd}
  - {id: 2, host: w2, version: 18.2.4, deviceClass: ssd}
  - {id: 3, host: w2, version: 18.2.4, deviceClass: ssd}
  - {id: 4, host: w3, version: 18.2.4, deviceClass: ssd}
  - {id: 5, host: w3, version: 18.2.4, deviceClass: ssd}
pools:
  - {name: rbd, size: 3, minSize: 2, failureDomain: host}
