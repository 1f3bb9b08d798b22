server.address: 127.0.0.1
spring.jpa:
  hibernate.ddl-auto: update
  open-in-view: true
management.endpoints.web.exposure.include: health, duppy, metrics
duppy.tiers.bulk.paths: /export/**
