<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>duppy</groupId>
    <artifactId>duppy-parent</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>integration-tests</artifactId>
  <description>Tests that need several modules. Not published.</description>

  <properties>
    <!-- Most of these tests keep one core busy, or wait for a JVM of their own. -->
    <forkCount>2</forkCount>
  </properties>

  <dependencies>
    <dependency>
      <groupId>duppy</groupId>
      <artifactId>duppy.api</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>duppy</groupId>
      <artifactId>duppy.io.nio</artifactId>
      <scope>test</scope>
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
    <dependency>
      <groupId>duppy</groupId>
      <artifactId>duppy.servlet</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>duppy</groupId>
      <artifactId>duppy.micrometer</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>duppy</groupId>
      <artifactId>duppy.testkit</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit-junit5</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>net.jqwik</groupId>
      <artifactId>jqwik</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.projectreactor</groupId>
      <artifactId>reactor-core</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
