package duppy.examples.start;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.examples.Jvm;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Test;

class StartTest {
  @Test
  void theReadmeProgramTicksThenGreetsAndEnds() throws Exception {
    Process hello = Jvm.start(Hello.class);
    String output = new String(hello.getInputStream().readAllBytes(), UTF_8);

    assertThat(hello.waitFor()).isZero();
    assertThat(output).matches("(tick\\R)+Hello, Duppy\\R(tick\\R)*");
  }

  @Test
  void prioritiesOfOurOwnRunByRank() throws Exception {
    BlockingQueue<Work> ran = new LinkedBlockingQueue<>();
    try (Scheduler<Work> scheduler = Work.scheduler().pool("domains:1").build()) {
      for (Work work : List.of(Work.BACKUP, Work.ENCODER, Work.MIXER)) {
        scheduler.submit(work, () -> ran.add(work));
      }
      scheduler.start();

      assertThat(List.of(ran.take(), ran.take(), ran.take()))
          .containsExactly(Work.MIXER, Work.ENCODER, Work.BACKUP);
    }
  }

  @Test
  void theWatchmanTakesEveryBeatBeforeItRaisesTheAlarm() throws Exception {
    Pipe pipe = Pipe.open();
    try (Scheduler<Priority> scheduler = Scheduler.standard().build();
        Pipe.SourceChannel source = pipe.source()) {
      source.configureBlocking(false);
      pipe.sink().write(ByteBuffer.allocate(200));
      pipe.sink().close();
      CountDownLatch alarm = new CountDownLatch(1);
      scheduler.add(Watchman.watch(source, Duration.ofHours(1), alarm::countDown));
      scheduler.start();

      alarm.await();
      assertThat(source.read(ByteBuffer.allocate(1))).isEqualTo(-1);
    }
  }

  @Test
  void theWatchmanRaisesTheAlarmAfterASilence() throws Exception {
    Pipe pipe = Pipe.open();
    try (Scheduler<Priority> scheduler = Scheduler.standard().build();
        Pipe.SourceChannel source = pipe.source();
        Pipe.SinkChannel _ = pipe.sink()) {
      source.configureBlocking(false);
      Duration patience = Duration.ofMillis(30);
      Duration earliest = scheduler.now().plus(patience);
      CompletableFuture<Duration> alarm = new CompletableFuture<>();
      scheduler.add(Watchman.watch(source, patience, () -> alarm.complete(scheduler.now())));
      scheduler.start();

      assertThat(alarm.get()).isGreaterThanOrEqualTo(earliest);
    }
  }
}
