<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>duppy</groupId>
    <artifactId>duppy-parent</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>duppy.testkit</artifactId>
  <description>A virtual-time scheduler, an in-memory transport, and the contract suite for pools.</description>

  <dependencies>
    <dependency>
      <groupId>duppy</groupId>
      <artifactId>duppy.api</artifactId>
    </dependency>
    <dependency>
      <groupId>duppy</groupId>
      <artifactId>duppy.io.nio</artifactId>
    </dependency>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter-api</artifactId>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>duppy</groupId>
      <artifactId>duppy.pool.domains</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>duppy</groupId>
      <artifactId>duppy.pool.threads</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>duppy</groupId>
      <artifactId>duppy.pool.growing</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
