package consumer;

import static java.nio.charset.StandardCharsets.UTF_8;

import duppy.api.Event;
import duppy.api.Priority;
import duppy.api.Scheduler;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.time.Duration;

/** Uses a timer, a slot, a channel and a computation, and prints what they ran on. */
public final class Main {
  private Main() {}

  /** Takes an optional pool spec. */
  public static void main(String[] arguments) {
    Scheduler.Builder<Priority> builder = Scheduler.standard();
    if (arguments.length > 0) {
      builder.pool(arguments[0]);
    }
    try (Scheduler<Priority> scheduler = builder.build()) {
      int workers = scheduler.snapshot().workers();
      scheduler.start();
      String echo = scheduler.spawn(Priority.direct(0), () -> echo(scheduler, "hello")).join();
      System.out.printf(
          "%s pool=%s workers=%d engine=%s%n",
          echo, scheduler.snapshot().pool(), workers, scheduler.snapshot().engine());
    }
  }

  private static String echo(Scheduler<Priority> scheduler, String text) throws IOException {
    Pipe pipe = Pipe.open();
    try (Pipe.SinkChannel sink = pipe.sink();
        Pipe.SourceChannel source = pipe.source()) {
      source.configureBlocking(false);
      scheduler.reschedule(Priority.immediate(), Duration.ofMillis(1));
      int length = scheduler.call(Priority.threaded(40), () -> sink.write(UTF_8.encode(text)));
      scheduler.await(Event.read(source));
      ByteBuffer received = ByteBuffer.allocate(length);
      source.read(received);
      return UTF_8.decode(received.flip()).toString();
    }
  }
}
