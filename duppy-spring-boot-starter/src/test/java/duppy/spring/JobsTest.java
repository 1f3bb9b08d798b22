package duppy.spring;

import static duppy.spring.Runners.PLAIN;
import static org.assertj.core.api.Assertions.assertThat;

import duppy.api.Scheduler;
import duppy.api.Snapshot.FlowCount;
import duppy.api.Snapshot.GateCount;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import org.aopalliance.intercept.MethodInterceptor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.aop.support.AopUtils;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Lazy;
import org.springframework.context.event.EventListener;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Controller;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.SimpleTransactionStatus;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Mono;

class JobsTest {
  private final ApplicationContextRunner runner =
      PLAIN.withUserConfiguration(Probe.class, Latch.class);

  interface Exports {
    String export();

    CompletableFuture<String> exportLater();
  }

  @Tier("Bulk")
  static class Exporter implements Exports {
    private final Probe probe;

    Exporter(Probe probe) {
      this.probe = probe;
    }

    @Override
    @Transactional
    public String export() {
      return probe.tier();
    }

    @Override
    @Async
    @Transactional
    public CompletableFuture<String> exportLater() {
      return CompletableFuture.completedFuture(
          probe.tier() + " on " + Thread.currentThread().getName());
    }
  }

  /** Notes the tier in which each transaction begins. */
  record Transactions(Probe probe, List<String> begun) implements PlatformTransactionManager {
    @Override
    public TransactionStatus getTransaction(TransactionDefinition definition) {
      begun.add(probe.tier());
      return new SimpleTransactionStatus();
    }

    @Override
    public void commit(TransactionStatus status) {}

    @Override
    public void rollback(TransactionStatus status) {}
  }

  @Configuration(proxyBeanMethods = false)
  @EnableTransactionManagement
  static class Transacted {
    @Bean
    Transactions transactions(Probe probe) {
      return new Transactions(probe, new CopyOnWriteArrayList<>());
    }

    @Bean
    Executor taskExecutor() {
      return task -> Thread.ofPlatform().name("own").start(task);
    }
  }

  @EnableAsync
  static class AsyncLast {}

  @EnableAsync(order = 0)
  static class AsyncFirst {}

  @ParameterizedTest
  @ValueSource(classes = {AsyncLast.class, AsyncFirst.class})
  void aJobEntersOnceOnItsOwnThreadAndBeforeItsTransaction(Class<?> async) {
    runner
        .withUserConfiguration(Transacted.class, async, Exporter.class)
        .run(context -> {
          Exports exports = context.getBean(Exports.class);
          assertThat(AopUtils.isJdkDynamicProxy(exports)).isTrue();
          assertThat(exports.export()).isEqualTo("bulk");
          assertThat(exports.exportLater().join()).isEqualTo("bulk on own");
          assertThat(context.getBean(Transactions.class).begun()).containsExactly("bulk", "bulk");
          assertThat(bulk(context).admitted()).isEqualTo(2);
          assertThat(context.getBean(Probe.class).tier()).isEqualTo("none");
        });
  }

  @Test
  void aMarkedBeanWithAnInterfaceKeepsItsClass() {
    runner
        .withUserConfiguration(Exporter.class)
        .run(context -> {
          assertThat(context.getBean(Exporter.class).export()).isEqualTo("bulk");
          assertThat(context.getBean(Exporter.class).toString()).contains("Exporter");
          assertThat(bulk(context).admitted()).isEqualTo(1);
        });
  }

  @Tier("bulk")
  interface Repository {
    String find();
  }

  @Test
  void aMarkOnTheInterfaceOfAGeneratedBeanCounts() {
    List<Probe> probe = new ArrayList<>();
    ProxyFactory generated =
        new ProxyFactory(Repository.class, (MethodInterceptor) _ -> probe.getFirst().tier());
    generated.setTarget(new Object());
    runner
        .withBean(Repository.class, () -> (Repository) generated.getProxy())
        .run(context -> {
          probe.add(context.getBean(Probe.class));
          assertThat(context.getBean(Repository.class).find()).isEqualTo("bulk");
        });
  }

  @Controller
  @Tier("bulk")
  @EnableScheduling
  static class Listening {
    private final Probe probe;
    private final CompletableFuture<String> scheduled = new CompletableFuture<>();

    Listening(Probe probe) {
      this.probe = probe;
    }

    @Scheduled(initialDelay = 0)
    void tick() {
      scheduled.complete(probe.tier());
    }

    @Tier("critical")
    @EventListener
    void hear(StringBuilder event) {
      event.append(probe.tier());
    }

    CompletableFuture<String> scheduled() {
      return scheduled;
    }
  }

  @Test
  void scheduledMethodsAndListenersGetTheirTiers() {
    runner
        .withUserConfiguration(Listening.class)
        .run(context -> {
          assertThat(context.getBean(Listening.class).scheduled().join()).isEqualTo("bulk");
          StringBuilder event = new StringBuilder();
          context.publishEvent(event);
          assertThat(event).hasToString("critical");
        });
  }

  static class Jobs {
    @Tier("bulk")
    void run(Runnable body) {
      body.run();
    }
  }

  @Test
  void aJobWaitsForAFullTierAndIsNeverRefused() {
    runner
        .withUserConfiguration(Jobs.class)
        .withPropertyValues("duppy.tiers.bulk.max-pending=1", "duppy.tiers.bulk.max-wait=1ms")
        .run(context -> {
          Jobs jobs = context.getBean(Jobs.class);
          Latch latch = context.getBean(Latch.class);
          Thread first = Thread.startVirtualThread(() -> jobs.run(latch::pass));
          latch.awaitArrivals(1);
          var interrupted = new CompletableFuture<Boolean>();
          Thread impatient =
              Thread.startVirtualThread(() ->
                  jobs.run(() -> interrupted.complete(Thread.currentThread().isInterrupted())));
          var second =
              CompletableFuture.runAsync(() -> jobs.run(() -> {}), Thread::startVirtualThread);
          Service.await(
              () -> bulk(context).waiting() == 2 && bulk(context).oldestWaitNanos() > 20_000_000);
          assertThat(bulk(context).heaviestFlows())
              .extracting(FlowCount::name)
              .containsExactly("Jobs.run");
          impatient.interrupt();
          assertThat(interrupted.join()).isTrue();
          assertThat(second).isNotDone();
          latch.release(1);
          second.join();
          first.join();

          context.getBean(Scheduler.class).stop();
          AtomicBoolean hasRun = new AtomicBoolean();
          jobs.run(() -> hasRun.set(true));
          assertThat(hasRun).isTrue();
        });
  }

  @Tier("bulk")
  static class Reactive {
    Mono<String> rows() {
      return Mono.just("rows");
    }
  }

  @Test
  void aReactiveMethodNeverWaits() {
    runner
        .withUserConfiguration(Reactive.class)
        .run(context -> {
          assertThat(context.getBean(Reactive.class).rows().block()).isEqualTo("rows");
          assertThat(bulk(context).admitted()).isZero();
        });
  }

  static class Misspelt {
    @Tier("bluk")
    void run() {}
  }

  @Lazy
  @RestController
  @Tier("bluk")
  static class LazyMisspelt {}

  static final class FinalClass {
    @Tier("bulk")
    void run() {}
  }

  @Tier("bulk")
  static class FinalMethod {
    public final void run() {}
  }

  static class PrivateMethod {
    @Tier("bulk")
    @SuppressWarnings("UnusedMethod")
    private void run() {}
  }

  @ParameterizedTest
  @CsvSource({
    "Misspelt, 'Misspelt.run names the tier \"bluk\"'",
    "LazyMisspelt, '[critical, normal, bulk]'",
    "FinalClass, that class is final",
    "FinalMethod, 'FinalMethod.run, since that method is final'",
    "PrivateMethod, that method is private"
  })
  void aMarkThatCannotWorkStopsTheStart(String bean, String message) throws ClassNotFoundException {
    PLAIN
        .withUserConfiguration(Class.forName(JobsTest.class.getName() + "$" + bean))
        .run(
            context -> assertThat(Runners.reportOf(context.getStartupFailure())).contains(message));
  }

  private static GateCount bulk(ApplicationContext context) {
    return context.getBean(Tiers.class).scheduler.snapshot().gates().getLast();
  }
}
