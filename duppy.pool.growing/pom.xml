<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>duppy</groupId>
    <artifactId>duppy-parent</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>duppy.pool.growing</artifactId>
  <description>The growing pool: one more worker whenever all have been busy for too long.</description>

  <dependencies>
    <dependency>
      <groupId>duppy</groupId>
      <artifactId>duppy.api</artifactId>
    </dependency>
  </dependencies>
</project>
