<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>duppy</groupId>
    <artifactId>duppy-parent</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>duppy.bom</artifactId>
  <packaging>pom</packaging>
  <description>One version for all of Duppy's modules.</description>

  <properties>
    <flatten.mode>bom</flatten.mode>
  </properties>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>duppy</groupId>
        <artifactId>duppy.api</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>duppy</groupId>
        <artifactId>duppy.pool.domains</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>duppy</groupId>
        <artifactId>duppy.pool.threads</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>duppy</groupId>
        <artifactId>duppy.pool.growing</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>duppy</groupId>
        <artifactId>duppy.io.nio</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>duppy</groupId>
        <artifactId>duppy.testkit</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>duppy</groupId>
        <artifactId>duppy.servlet</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>duppy</groupId>
        <artifactId>duppy.jdbc</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>duppy</groupId>
        <artifactId>duppy.micrometer</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>duppy</groupId>
        <artifactId>duppy-spring-boot-starter</artifactId>
        <version>${project.version}</version>
      </dependency>
    </dependencies>
  </dependencyManagement>
</project>
