package duppy.examples.io;

import duppy.api.Event;
import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.api.ivar.IVar;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Reads a child process's output. Java cannot select on its pipe, so the read is Threaded. */
public final class ChildOutput {
  private static final Priority PIPES = Priority.threaded(40);
  private static final int MAX_BYTES = 1 << 20;

  private ChildOutput() {}

  /** Parks until {@code command} has ended well, and returns all that it printed. */
  public static byte[] of(Scheduler<Priority> scheduler, List<String> command, Duration timeout)
      throws IOException {
    Event tooLate = Event.deadline(scheduler.now().plus(timeout));
    Process child =
        scheduler.call(PIPES, new ProcessBuilder(command).redirectErrorStream(true)::start);
    try {
      child.getOutputStream().close();
      // Not a call: a timeout or a cancel must be able to leave this read behind, and kill the
      // child.
      IVar<byte[]> output =
          scheduler.spawn(PIPES, () -> child.getInputStream().readNBytes(MAX_BYTES + 1)).result();
      if (awaitInTime(scheduler, output, tooLate).length > MAX_BYTES) {
        throw new IOException("The command printed more than " + MAX_BYTES + " bytes.");
      }
      CompletableFuture<Integer> exit = child.onExit().thenApply(Process::exitValue);
      int status = awaitInTime(scheduler, IVar.from(exit), tooLate);
      if (status != 0) {
        throw new IOException("The command ended with status " + status + ".");
      }
      return output.join();
    } finally {
      child.descendants().forEach(ProcessHandle::destroyForcibly);
      child.toHandle().destroyForcibly();
    }
  }

  private static <T> T awaitInTime(Scheduler<Priority> scheduler, IVar<T> cell, Event tooLate)
      throws IOException {
    if (!scheduler.await(Event.filled(cell), tooLate).contains(Event.filled(cell))) {
      throw new IOException("The command did not end in time.");
    }
    return cell.join();
  }
}
