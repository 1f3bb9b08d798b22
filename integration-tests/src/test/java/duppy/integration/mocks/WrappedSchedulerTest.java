package duppy.integration.mocks;

import static duppy.api.Priority.direct;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.junit.jupiter.api.Named.named;
import static org.mockito.AdditionalAnswers.delegatesTo;
import static org.mockito.Mockito.RETURNS_DEEP_STUBS;
import static org.mockito.Mockito.doReturn;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.spy;
import static org.mockito.Mockito.verifyNoInteractions;

import duppy.api.Condition;
import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.api.sync.Channel;
import duppy.api.sync.Mutex;
import duppy.api.sync.Permits;
import duppy.api.sync.Scope;
import duppy.api.sync.Serial;
import duppy.io.nio.Connection;
import duppy.io.nio.Io;
import duppy.io.nio.Listener;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import org.assertj.core.api.ThrowingConsumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What takes a scheduler works with one that is wrapped, or says why it cannot. */
class WrappedSchedulerTest {
  private final Scheduler<Priority> real = Scheduler.standard().pool("domains:1").build();

  @AfterEach
  void stop() {
    real.stop();
  }

  @SuppressWarnings("unchecked")
  static List<Named<UnaryOperator<Scheduler<Priority>>>> wrappers() {
    return List.of(
        named("a delegate", inner -> mock(Scheduler.class, delegatesTo(inner))),
        named("a proxy", WrappedSchedulerTest::proxy),
        named("a spy", inner -> spy(inner)),
        named("a proxy of a spy", inner -> proxy(spy(inner))),
        named("a spy with a stubbed condition", WrappedSchedulerTest::spyWithStubbedCondition));
  }

  static List<Named<ThrowingConsumer<Scheduler<Priority>>>> uses() {
    return List.of(
        named("Permits", scheduler -> Permits.of(scheduler, 1)),
        named("Mutex", Mutex::of),
        named("Channel", scheduler -> Channel.bounded(scheduler, 1)),
        named("Serial", scheduler -> Serial.of(scheduler, direct(0))),
        named("Scope", scheduler -> Scope.run(scheduler, _ -> 1)));
  }

  @SuppressWarnings("unchecked")
  private static Scheduler<Priority> proxy(Scheduler<Priority> inner) {
    return (Scheduler<Priority>)
        Proxy.newProxyInstance(
            Scheduler.class.getClassLoader(),
            new Class<?>[] {Scheduler.class},
            (_, method, arguments) -> {
              try {
                return method.invoke(inner, arguments);
              } catch (InvocationTargetException thrown) {
                throw thrown.getCause();
              }
            });
  }

  private static Scheduler<Priority> spyWithStubbedCondition(Scheduler<Priority> inner) {
    Scheduler<Priority> spied = spy(inner);
    Condition stub = mock();
    doReturn(stub).when(spied).condition();
    return spied;
  }

  @ParameterizedTest
  @MethodSource("wrappers")
  void scopesAndSynchronizersWork(UnaryOperator<Scheduler<Priority>> wrap) throws Exception {
    Scheduler<Priority> wrapped = wrap.apply(real);
    wrapped.start();
    uses().forEach(use -> use.getPayload().accept(wrapped));
    Channel<String> channel = Channel.bounded(wrapped, 1);
    CompletableFuture<String> received = new CompletableFuture<>();

    Scope.run(
        wrapped,
        scope -> {
          scope.fork(direct(1), () -> received.complete(channel.receive().orElseThrow()));
          channel.send("hello");
          return true;
        });

    assertThat(received.get(20, SECONDS)).isEqualTo("hello");
  }

  @ParameterizedTest
  @MethodSource("wrappers")
  void socketsWork(UnaryOperator<Scheduler<Priority>> wrap) throws Exception {
    Scheduler<Priority> wrapped = wrap.apply(real);
    wrapped.start();
    Io io = Io.of(wrapped);
    try (Listener listener =
            io.listen(new InetSocketAddress(InetAddress.getByName("localhost"), 0));
        Connection client =
            wrapped
                .spawn(direct(1), () -> io.connect("localhost", listener.port(), ofSeconds(20)))
                .join();
        Connection server = wrapped.blocking(() -> listener.accept())) {
      client.write("hello\n");
      assertThat(wrapped.spawn(direct(1), () -> server.readLine(10)).join()).isEqualTo("hello");
    }
  }

  @Test
  void aSpyRecordsNoCallThatTheApplicationDidNotMake() {
    Scheduler<Priority> spied = spy(real);
    Permits.of(spied, 1);
    verifyNoInteractions(spied);
  }

  @ParameterizedTest
  @MethodSource("uses")
  void aMockIsRefusedWithTheMend(ThrowingConsumer<Scheduler<Priority>> use) {
    List<Scheduler<Priority>> mocks = List.of(mock(), mock(RETURNS_DEEP_STUBS));
    for (Scheduler<Priority> mocked : mocks) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> use.accept(mocked))
          .withMessageContainingAll("Scheduler.builder", "VirtualScheduler");
    }
  }

  @Test
  void aWrapperThatReplacesConditionsIsToldSo() {
    Scheduler<Priority> wrapped = proxy(spyWithStubbedCondition(real));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Permits.of(wrapped, 1))
        .withMessageContaining("condition()");
  }
}
