<?xml version="1.0" encoding="UTF-8"?>
<!-- The jars of HiveServer2 4, its metastore and Tez. The command line gives the versions. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>howdah</groupId>
  <artifactId>apache-hive</artifactId>
  <version>1</version>
  <packaging>pom</packaging>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>org.apache.hive</groupId>
        <artifactId>hive</artifactId>
        <version>${hive.version}</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <dependencies>
    <dependency>
      <groupId>org.apache.hive</groupId>
      <artifactId>hive-service</artifactId>
      <version>${hive.version}</version>
      <!-- SAML, HBase and gRPC go unused, and parts of them are not on Maven Central. -->
      <exclusions>
        <exclusion><groupId>org.opensaml</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>net.shibboleth.tool</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>net.shibboleth.utilities</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>org.apache.hbase</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>io.grpc</groupId><artifactId>*</artifactId></exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>org.apache.hive</groupId>
      <artifactId>hive-standalone-metastore-server</artifactId>
      <version>${hive.version}</version>
      <exclusions>
        <exclusion><groupId>io.grpc</groupId><artifactId>*</artifactId></exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>org.apache.tez</groupId>
      <artifactId>tez-dag</artifactId>
      <version>${tez.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.tez</groupId>
      <artifactId>tez-mapreduce</artifactId>
      <version>${tez.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.hadoop</groupId>
      <artifactId>hadoop-client</artifactId>
      <version>${hadoop.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.hadoop</groupId>
      <artifactId>hadoop-hdfs</artifactId>
      <version>${hadoop.version}</version>
    </dependency>
    <!-- The directory that the server checks passwords against. -->
    <dependency>
      <groupId>com.unboundid</groupId>
      <artifactId>unboundid-ldapsdk</artifactId>
      <version>6.0.11</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <groupId>org.apache.maven.plugins</groupId>
        <artifactId>maven-dependency-plugin</artifactId>
        <version>3.8.1</version>
        <executions>
          <execution>
            <phase>validate</phase>
            <goals><goal>copy-dependencies</goal></goals>
            <configuration>
              <includeScope>runtime</includeScope>
              <!-- Second copies of Hadoop and the logging that others bring. -->
              <excludeArtifactIds>hadoop-client-api,reload4j,slf4j-reload4j,log4j-web</excludeArtifactIds>
              <outputDirectory>${destination}</outputDirectory>
            </configuration>
          </execution>
          <!-- Tez needs parts of Log4j 1 that Hive's bridge lacks, and the order of the two matters. -->
          <execution>
            <id>log4j1</id>
            <phase>validate</phase>
            <goals><goal>copy-dependencies</goal></goals>
            <configuration>
              <includeArtifactIds>reload4j</includeArtifactIds>
              <outputDirectory>${destination}/log4j1</outputDirectory>
            </configuration>
          </execution>
          <!-- The metastore's tables. No jar has them, and Hive does not make those for transactions. -->
          <execution>
            <id>schema</id>
            <phase>validate</phase>
            <goals><goal>unpack</goal></goals>
            <configuration>
              <artifactItems>
                <artifactItem>
                  <groupId>org.apache.hive</groupId>
                  <artifactId>hive-standalone-metastore</artifactId>
                  <version>${hive.version}</version>
                  <classifier>src</classifier>
                  <type>tar.gz</type>
                  <fileMappers>
                    <mapper implementation="org.codehaus.plexus.components.io.filemappers.FlattenFileMapper"/>
                  </fileMappers>
                </artifactItem>
              </artifactItems>
              <includes>**/hive-schema-4.0.0.derby.sql</includes>
              <outputDirectory>${destination}</outputDirectory>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
