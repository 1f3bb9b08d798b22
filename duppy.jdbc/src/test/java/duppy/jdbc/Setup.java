package duppy.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import duppy.web.rig.Postgres;
import java.io.IOException;
import java.time.Duration;
import java.util.UUID;

/** A pool on a database. */
enum Setup {
  HIKARI_ON_H2(PoolKind.HIKARI, false),
  HIKARI_ON_POSTGRES(PoolKind.HIKARI, true),
  DBCP_ON_H2(PoolKind.DBCP, false),
  DBCP_ON_POSTGRES(PoolKind.DBCP, true),
  TOMCAT_ON_H2(PoolKind.TOMCAT, false);

  interface Scenario<T> {
    T run(Rig rig) throws Exception;
  }

  /** One for all tests. It stops when the JVM does. */
  private static Postgres postgres;

  final PoolKind kind;
  private final boolean isOnPostgres;

  Setup(PoolKind kind, boolean isOnPostgres) {
    this.kind = kind;
    this.isOnPostgres = isOnPostgres;
  }

  static synchronized Postgres postgres() throws IOException {
    assumeTrue(
        Postgres.programs().isPresent() || "true".equals(System.getenv("CI")), "Needs PostgreSQL");
    if (postgres == null) {
      postgres = Postgres.create();
    }
    return postgres;
  }

  static String newH2() {
    return "jdbc:h2:mem:" + UUID.randomUUID() + ";DB_CLOSE_DELAY=-1";
  }

  String url() throws IOException {
    return isOnPostgres ? postgres().url() : newH2();
  }

  <T> T outcomeOnBoth(Scenario<T> scenario) throws Exception {
    return outcomeOnBoth(Rig.USUAL_TIMEOUT, scenario);
  }

  /** Runs it on the bare pool and on a ranked one, and returns the outcome if that is the same. */
  <T> T outcomeOnBoth(Duration timeout, Scenario<T> scenario) throws Exception {
    T onBare;
    try (Rig bare = new Rig(this, timeout, false)) {
      onBare = scenario.run(bare);
    }
    try (Rig ranked = new Rig(this, timeout, true)) {
      assertThat(scenario.run(ranked)).as("on the ranked pool").isEqualTo(onBare);
      ranked.assertEveryConnectionCanBeBorrowed();
    }
    return onBare;
  }
}
