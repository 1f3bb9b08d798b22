<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>duppy</groupId>
    <artifactId>duppy-parent</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>jcstress-tests</artifactId>
  <description>Race tests of the production classes, and the soak. Not published.</description>

  <properties>
    <!-- jcstress refuses a final state class, and a state hands its own methods to the scheduler. -->
    <lint>all,-module,-processing,-try,-this-escape</lint>
  </properties>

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
      <groupId>duppy</groupId>
      <artifactId>duppy.pool.domains</artifactId>
    </dependency>
    <dependency>
      <groupId>duppy</groupId>
      <artifactId>duppy.pool.threads</artifactId>
    </dependency>
    <dependency>
      <groupId>duppy</groupId>
      <artifactId>duppy.pool.growing</artifactId>
    </dependency>
    <dependency>
      <groupId>org.openjdk.jcstress</groupId>
      <artifactId>jcstress-core</artifactId>
    </dependency>
    <dependency>
      <groupId>info.picocli</groupId>
      <artifactId>picocli</artifactId>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <configuration>
          <annotationProcessorPaths combine.children="append">
            <path>
              <groupId>org.openjdk.jcstress</groupId>
              <artifactId>jcstress-core</artifactId>
              <version>${jcstress.version}</version>
            </path>
          </annotationProcessorPaths>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
