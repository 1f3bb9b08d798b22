package duppy.spring;

import static org.assertj.core.api.Assertions.assertThat;

import duppy.api.Priority;
import duppy.api.Scheduler;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.boot.availability.ApplicationAvailability;
import org.springframework.boot.availability.LivenessState;
import org.springframework.test.util.ReflectionTestUtils;

class ShutdownTest {
  @ParameterizedTest
  @EnumSource
  void aRequestThatWaitsAtTheGateIsServedBeforeTheEnd(Service.Server server) throws Exception {
    try (Service service =
        new Service(
            server,
            List.of(Routes.class),
            "duppy.tiers.bulk.max-pending=none",
            "duppy.pool=domains:1")) {
      Tiers tiers = service.context.getBean(Tiers.class);
      DuppyEndpoint endpoint = service.context.getBean(DuppyEndpoint.class);
      // A busy worker keeps the gate shut, and lets more urgent threads come to it.
      AtomicBoolean isBusy = new AtomicBoolean(true);
      CountDownLatch hasBegun = new CountDownLatch(1);
      tiers
          .scheduler
          .threadFactory(Priority.direct(40))
          .newThread(() -> {
            hasBegun.countDown();
            while (isBusy.get()) {
              Thread.onSpinWait();
            }
          })
          .start();
      try {
        hasBegun.await();
        var answers = IntStream.range(0, 30).mapToObj(_ -> service.begin("/report")).toList();
        Service.await(() -> {
          DuppyEndpoint.TierReport bulk = endpoint.report().tiers().get("bulk");
          return bulk.admitted() + bulk.waits().atGate() == 30;
        });
        assertThat(endpoint.report().tiers().get("bulk").waits().atGate()).isPositive();
        Thread closing = Thread.ofPlatform().start(service.context::close);
        Service.await(() -> closing.getState() == Thread.State.TIMED_WAITING);
        isBusy.set(false);
        answers.forEach(answer -> assertThat(answer.join().body()).isEqualTo("bulk"));
        closing.join();
        assertThat(tiers.scheduler.awaitTermination(Duration.ZERO)).isTrue();
      } finally {
        isBusy.set(false);
      }
    }
  }

  @Test
  void aFatalFailureBreaksLivenessAndUnmarkedRequestsAreStillServed() throws Exception {
    try (Service service =
        Service.of(
            List.of(),
            "management.endpoint.health.probes.enabled=true",
            "server.tomcat.threads.max=5")) {
      assertThat(service.get("/actuator/health/liveness")).contains("UP");
      Scheduler<?> scheduler = service.context.getBean(Scheduler.class);
      Object lifecycle =
          ReflectionTestUtils.getField(
              ReflectionTestUtils.getField(scheduler, "parts"), "lifecycle");
      ReflectionTestUtils.invokeMethod(
          lifecycle, "crash", new IllegalStateException("It fails on purpose."));
      var availability = service.context.getBean(ApplicationAvailability.class);
      Service.await(() -> availability.getLivenessState() == LivenessState.BROKEN);
      assertThat(scheduler.awaitTermination(Duration.ofSeconds(50))).isTrue();

      assertThat(service.call("/actuator/health/liveness").body()).contains("DOWN");
      assertThat(service.get("/plain")).isEqualTo("none");
      assertThat(service.call("/report").body()).contains("DRAINING");
    }
  }
}
