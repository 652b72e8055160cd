# Scrapes a system on this machine: prometheus --config.file=deploy/prometheus.yml
global:
  scrape_interval: 5s
  evaluation_interval: 5s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: showtell
    static_configs:
      - targets: ["127.0.0.1:8000"]
    # For a console with TLS, save `showtell keys certificate` as console.crt, and add:
    # scheme: https
    # tls_config: {ca_file: console.crt}
