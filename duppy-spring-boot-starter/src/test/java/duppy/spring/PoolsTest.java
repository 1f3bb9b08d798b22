package duppy.spring;

import static duppy.spring.Runners.PLAIN;
import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import duppy.api.Scheduler;
import duppy.jdbc.RankedDataSource;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.health.contributor.Status;
import org.springframework.boot.jdbc.DataSourceBuilder;
import org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.health.DataSourceHealthContributorAutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.metrics.DataSourcePoolMetricsAutoConfiguration;
import org.springframework.boot.micrometer.metrics.autoconfigure.MetricsAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.datasource.LazyConnectionDataSourceProxy;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;
import org.springframework.jdbc.datasource.lookup.AbstractRoutingDataSource;
import org.springframework.transaction.support.TransactionTemplate;

class PoolsTest {
  private static final String URL = "jdbc:h2:mem:pools";

  private final ApplicationContextRunner boot =
      PLAIN
          .withConfiguration(AutoConfigurations.of(DataSourceAutoConfiguration.class))
          .withPropertyValues(
              "spring.datasource.url=" + URL, "spring.datasource.hikari.maximum-pool-size=6");

  private static HikariDataSource pool(int size) {
    HikariDataSource pool = new HikariDataSource();
    pool.setJdbcUrl(URL);
    pool.setMaximumPoolSize(size);
    return pool;
  }

  /** Bulk callers take all that they can. The next must wait, while a normal one is served. */
  private static void assertBulkGets(int count, DataSource source, ApplicationContext context)
      throws Exception {
    Tiers tiers = context.getBean(Tiers.class);
    Latch latch = new Latch();
    Callable<Boolean> borrow =
        () -> {
          try (var _ = tiers.gateOf(tiers.find("bulk")).enterWhenFree(null);
              Connection connection = source.getConnection()) {
            connection.createStatement().close();
            latch.pass();
            return true;
          }
        };
    List<Future<Boolean>> callers = new ArrayList<>();
    try (var threads = Executors.newVirtualThreadPerTaskExecutor()) {
      try {
        for (int i = 0; i < count; i++) {
          callers.add(threads.submit(borrow));
          latch.awaitArrivals(1);
        }
        callers.add(threads.submit(borrow));
        Service.await(() -> tiers.scheduler.snapshot().gates().getLast().waitingForPermits() == 1);
        try (var _ = tiers.gateOf(tiers.normal).enter();
            Connection urgent = source.getConnection()) {
          assertThat(urgent.isValid(0)).isTrue();
        }
      } finally {
        latch.release(count + 1);
      }
    }
    for (Future<Boolean> caller : callers) {
      assertThat(caller.get()).isTrue();
    }
  }

  @Test
  void bootsPoolKeepsItsTypeSettingsMetersAndHealthAndIsClosed() {
    List<HikariDataSource> injected = new ArrayList<>();
    boot.withConfiguration(
            AutoConfigurations.of(
                MetricsAutoConfiguration.class,
                DataSourcePoolMetricsAutoConfiguration.class,
                DataSourceHealthContributorAutoConfiguration.class))
        .withBean(SimpleMeterRegistry.class)
        .run(context -> {
          HikariDataSource pool = context.getBean(HikariDataSource.class);
          injected.add(pool);
          assertBulkGets(4, pool, context);
          assertThat(pool.unwrap(HikariDataSource.class)).isSameAs(pool);
          MeterRegistry meters = context.getBean(MeterRegistry.class);
          assertThat(meters.get("hikaricp.connections.max").gauge().value()).isEqualTo(6);
          assertThat(meters.get("jdbc.connections.max").gauge().value()).isEqualTo(6);
          try (var _ = pool.getConnection()) {
            // Spring Boot has this meter only for a pool that was started before it was bound.
            context.getBean("dataSourcePoolMetadataMeterBinder", MeterBinder.class).bindTo(meters);
            assertThat(meters.get("jdbc.connections.active").gauge().value()).isEqualTo(1);
          }
          assertThat(meters.get("duppy.permits.waiting").tag("tier", "bulk").gauge()).isNotNull();
          assertThat(
                  context
                      .getBean("dbHealthContributor", HealthIndicator.class)
                      .health()
                      .getStatus())
              .isEqualTo(Status.UP);

          try (var derived = (HikariDataSource) DataSourceBuilder.derivedFrom(pool).build();
              Connection connection = derived.getConnection()) {
            assertThat(connection.getMetaData().getURL()).isEqualTo(URL);
          }

          Connection evicted = pool.getConnection();
          Connection driver = evicted.unwrap(Connection.class);
          pool.evictConnection(evicted);
          Service.await(() -> isClosed(driver));

          pool.setMaximumPoolSize(11);
          assertBulkGets(8, pool, context);
        });
    assertThat(injected.getFirst().isClosed()).isTrue();
  }

  private static boolean isClosed(Connection connection) {
    try {
      return connection.isClosed();
    } catch (SQLException failure) {
      throw new AssertionError(failure);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aTransactionOnThePoolItselfCoversWorkOnTheBean(boolean isDelegate) {
    try (HikariDataSource pool = pool(3)) {
      var transactions = new TransactionTemplate(new DataSourceTransactionManager(pool));
      PLAIN
          .withBean(
              DataSource.class, () -> isDelegate ? new TransactionAwareDataSourceProxy(pool) : pool)
          .run(context -> {
            JdbcTemplate database = new JdbcTemplate(context.getBean(DataSource.class));
            database.execute("create or replace table orders(id int)");
            transactions.executeWithoutResult(transaction -> {
              database.execute("insert into orders values (1)");
              transaction.setRollbackOnly();
            });
            assertThat(database.queryForList("select id from orders")).isEmpty();
          });
    }
  }

  @Test
  void bootsLazyProxyLendsByRank() {
    boot.withPropertyValues("spring.datasource.connection-fetch=lazy")
        .run(context ->
            assertBulkGets(4, context.getBean(LazyConnectionDataSourceProxy.class), context));
  }

  @ParameterizedTest
  @CsvSource({
    "org.apache.commons.dbcp2.BasicDataSource, dbcp2.max-total",
    "org.apache.tomcat.jdbc.pool.DataSource, tomcat.max-active"
  })
  void otherPoolsKeepTheirTypesToo(Class<? extends DataSource> type, String size) {
    boot.withPropertyValues(
            "spring.datasource.type=" + type.getName(), "spring.datasource." + size + "=10")
        .run(context -> assertBulkGets(8, context.getBean(type), context));
  }

  @Test
  void aPoolOfOneKeepsNothingBack() {
    PLAIN
        .withBean(HikariDataSource.class, () -> pool(1))
        .run(context -> {
          Tiers tiers = context.getBean(Tiers.class);
          try (var _ = tiers.gateOf(tiers.find("bulk")).enter();
              Connection connection = context.getBean(DataSource.class).getConnection()) {
            assertThat(connection.isValid(0)).isTrue();
          }
        });
  }

  static class Router extends AbstractRoutingDataSource {
    volatile String key;

    @Override
    protected Object determineCurrentLookupKey() {
      return key;
    }
  }

  @Test
  void poolsThatAreNoBeansAreRankedBehindARouterAndALazyProxy() {
    try (HikariDataSource main = pool(2);
        HikariDataSource replica = pool(3)) {
      Router router = new Router();
      router.setTargetDataSources(Map.of("main", main, "replica", replica));
      router.setDefaultTargetDataSource(main);
      router.afterPropertiesSet();
      PLAIN
          .withBean(DataSource.class, () -> new LazyConnectionDataSourceProxy(router))
          .run(context -> {
            assertBulkGets(1, context.getBean(DataSource.class), context);
            router.key = "replica";
            assertBulkGets(2, context.getBean(DataSource.class), context);
            assertThat(router.getResolvedDefaultDataSource())
                .isSameAs(router.getResolvedDataSources().get("main"));
          });
    }
  }

  @Configuration(proxyBeanMethods = false)
  static class RoutedBeans {
    @Bean
    HikariDataSource main() {
      return pool(3);
    }

    @Bean
    Router router(HikariDataSource main) {
      Router router = new Router();
      router.setTargetDataSources(Map.of());
      router.setDefaultTargetDataSource(main);
      return router;
    }
  }

  @Test
  void aPoolThatIsABeanBehindARouterHasOneLine() {
    PLAIN
        .withUserConfiguration(RoutedBeans.class)
        .run(context -> {
          Router router = context.getBean(Router.class);
          assertThat(router.getResolvedDefaultDataSource()).isSameAs(context.getBean("main"));
          assertBulkGets(2, router, context);
        });
  }

  @Test
  void aPoolInsideAnotherLibrarysWrapperIsRanked() {
    try (HikariDataSource pool = pool(3)) {
      Object wrapper =
          Proxy.newProxyInstance(
              getClass().getClassLoader(),
              new Class<?>[] {DataSource.class},
              (_, method, arguments) -> method.invoke(pool, arguments));
      PLAIN
          .withBean(DataSource.class, () -> (DataSource) wrapper)
          .run(context -> assertBulkGets(2, context.getBean(DataSource.class), context));
    }
  }

  @Test
  void aDelegateThatNeedsATenantIsNotAskedAtTheStart() {
    DataSource perTenant =
        new DelegatingDataSource(new DriverManagerDataSource(URL)) {
          @Override
          public void afterPropertiesSet() {}

          @Override
          public DataSource getTargetDataSource() {
            throw new IllegalStateException("There is no tenant.");
          }
        };
    PLAIN
        .withBean(DataSource.class, () -> perTenant)
        .run(context -> assertThat(context).getBean(DataSource.class).isSameAs(perTenant));
  }

  /** A pool that Duppy knows only by its getter. */
  public static class OtherPool extends DriverManagerDataSource {
    OtherPool() {
      super(URL);
    }

    public int getMaxPoolSize() {
      return 4;
    }
  }

  public static final class FinalPool extends OtherPool {}

  @Test
  @ExtendWith(OutputCaptureExtension.class)
  void aPoolOfAFinalClassKeepsItsTypeAndIsReported(CapturedOutput log) {
    FinalPool pool = new FinalPool();
    PLAIN
        .withBean("orders", FinalPool.class, () -> pool)
        .run(context -> assertThat(context).getBean(FinalPool.class).isSameAs(pool));
    assertThat(log).contains("cannot rank the connections of the bean 'orders'");
  }

  @Test
  void aSourceThatIsNoPoolOrIsRankedAlreadyStaysAsItIs() {
    DataSource unpooled = new DriverManagerDataSource(URL);
    try (var own = Scheduler.standard().build();
        var ranked = RankedDataSource.of(own, pool(2), 2)) {
      PLAIN
          .withBean("unpooled", DataSource.class, () -> unpooled)
          .withBean("ranked", DataSource.class, () -> ranked)
          .run(context ->
              assertThat(context.getBeansOfType(DataSource.class).values())
                  .containsExactly(unpooled, ranked));
    } catch (SQLException failure) {
      throw new AssertionError(failure);
    }
    assertThat(RankedDataSource.sizeOf(new OtherPool())).hasValue(4);
  }
}
