package duppy.servlet;

import static org.assertj.core.api.Assertions.assertThat;

import duppy.api.Band;
import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.api.Snapshot.GateCount;
import duppy.api.sync.Gate;
import jakarta.servlet.Filter;
import jakarta.servlet.ReadListener;
import jakarta.servlet.ServletInputStream;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.Part;
import java.io.EOFException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.mock.web.MockHttpServletRequest;
import org.springframework.mock.web.MockHttpServletResponse;

/** What becomes of a request that waits for its body in a full band. */
class LateBodyTest {
  private final Client client = new Client();
  private final MockHttpServletResponse response = new MockHttpServletResponse();
  private final List<MockHttpServletRequest> newcomers = new ArrayList<>();
  private Scheduler<Priority> scheduler;
  private Filter filter;

  /** Each read takes one permit. */
  private static final class Client extends MockHttpServletRequest {
    final Semaphore sent = new Semaphore(0);
    volatile boolean hasHungUp;
    long length;

    void receive() throws IOException {
      sent.acquireUninterruptibly();
      if (hasHungUp) {
        throw new EOFException();
      }
    }

    @Override
    public long getContentLengthLong() {
      return length;
    }

    @Override
    public Collection<Part> getParts() throws IOException {
      receive();
      return List.of();
    }

    @Override
    public ServletInputStream getInputStream() {
      return new ServletInputStream() {
        @Override
        public int read() throws IOException {
          receive();
          return 'a';
        }

        @Override
        public int read(byte[] bytes, int offset, int count) throws IOException {
          bytes[offset] = (byte) read();
          return 1;
        }

        @Override
        public boolean isReady() {
          return sent.availablePermits() > 0;
        }

        @Override
        public boolean isFinished() {
          return false;
        }

        @Override
        public void setReadListener(ReadListener listener) {}
      };
    }
  }

  private interface Handler {
    Object handle(HttpServletRequest request) throws Exception;
  }

  private void start(int limit) {
    Band band = Band.ranks(40, 49).maxPending(limit);
    scheduler = Scheduler.standard().pool("domains:1").band(band).build();
    scheduler.start();
    filter = new PriorityFilter<>(scheduler, _ -> Priority.direct(40));
    client.setAsyncSupported(true);
    client.setContentType("multipart/form-data; boundary=x");
  }

  @AfterEach
  void stop() {
    scheduler.stop();
  }

  /** Returns once the handler waits for the client. The result is its value or its failure. */
  private FutureTask<Object> stall(Handler handler) {
    List<Object> outcome = new ArrayList<>();
    FutureTask<Object> task =
        new FutureTask<>(() -> {
          filter.doFilter(
              client,
              response,
              (request, _) -> {
                try {
                  outcome.add(handler.handle((HttpServletRequest) request));
                } catch (Exception failure) {
                  outcome.add(failure);
                }
              });
          return outcome.getFirst();
        });
    Thread reader = Thread.startVirtualThread(task);
    Conditions.await(
        () -> client.sent.hasQueuedThreads() && reader.getState() == Thread.State.WAITING);
    return task;
  }

  /** Returns the status of a request that stays if it is let in. */
  private int sendNewcomer() throws Exception {
    var request = new MockHttpServletRequest();
    var answer = new MockHttpServletResponse();
    request.setAsyncSupported(true);
    filter.doFilter(request, answer, (wrapped, _) -> wrapped.startAsync());
    newcomers.add(request);
    return answer.getStatus();
  }

  private void completeNewcomers() {
    newcomers.forEach(request -> request.getAsyncContext().complete());
  }

  private long waiting() {
    return Conditions.atGates(scheduler, GateCount::waiting);
  }

  /** The spinner counts too, so these limits leave room for one of them and for both. */
  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void twoThreadsThatEnterAgainShareOneTicket(int limit) throws Exception {
    start(limit);
    List<ServletInputStream> body = new ArrayList<>();
    filter.doFilter(
        client,
        response,
        (request, _) -> {
          request.startAsync();
          body.add(request.getInputStream());
          assertThat(body.getFirst().isReady()).isFalse();
        });
    for (int i = 0; i < limit; i++) {
      assertThat(sendNewcomer()).isEqualTo(200);
    }
    completeNewcomers();
    client.sent.release();
    Callable<Boolean> isReady = body.getFirst()::isReady;
    var first = new FutureTask<>(isReady);
    var second = new FutureTask<>(isReady);
    var threads = scheduler.threadFactory(Priority.direct(10));

    try (var _ = new Spinner(scheduler)) {
      threads.newThread(first).start();
      Conditions.awaitWaiting(scheduler, 1);
      Thread other = threads.newThread(second);
      other.start();
      Conditions.await(
          () -> second.isDone() || waiting() == 2 || other.getState() == Thread.State.WAITING);
    }

    assertThat(first.get()).isTrue();
    assertThat(second.get()).isTrue();
    assertThat(Conditions.atGates(scheduler, GateCount::inside)).isEqualTo(1);
    client.getAsyncContext().complete();
    assertThat(Conditions.atGates(scheduler, GateCount::inside)).isZero();
  }

  @Test
  void aLargeFormKeepsItsPlaceWhileItIsParsed() throws Exception {
    start(1);
    client.length = 1_000_000;
    FutureTask<Object> upload = stall(HttpServletRequest::getParts);

    int newcomer = sendNewcomer();
    client.sent.release();

    assertThat(upload.get()).isEqualTo(List.of());
    assertThat(response.getStatus()).isEqualTo(200);
    assertThat(newcomer).isEqualTo(503);
  }

  @Test
  void aRequestThatHasReadSomeOfItsBodyWaitsForRoom() throws Exception {
    start(1);
    client.sent.release();
    FutureTask<Object> upload =
        stall(request -> request.getInputStream().read() + request.getInputStream().read());
    assertThat(sendNewcomer()).isEqualTo(200);

    client.sent.release();
    Conditions.await(() -> upload.isDone() || waiting() == 1);
    completeNewcomers();

    assertThat(upload.get()).isEqualTo('a' + 'a');
    assertThat(response.getStatus()).isEqualTo(200);
  }

  @Test
  void aFirstReadIsRefusedIfTheBandIsStillFull() throws Exception {
    start(1);
    FutureTask<Object> upload = stall(request -> request.getInputStream().read());
    assertThat(sendNewcomer()).isEqualTo(200);

    client.sent.release();

    assertThat(upload.get()).isInstanceOf(Gate.Refused.class);
    assertThat(response.getStatus()).isEqualTo(503);
  }

  @ParameterizedTest
  @ValueSource(strings = {"byte", "array", "form"})
  void aReadThatFailsKeepsItsOwnFailure(String way) throws Exception {
    start(1);
    FutureTask<Object> upload =
        stall(request ->
            switch (way) {
              case "byte" -> request.getInputStream().read();
              case "array" -> request.getInputStream().read(new byte[1]);
              default -> request.getParts();
            });
    assertThat(sendNewcomer()).isEqualTo(200);

    client.hasHungUp = true;
    client.sent.release();

    assertThat(upload.get()).isInstanceOf(EOFException.class);
    assertThat(response.getHeader("Retry-After")).isNull();
  }
}
