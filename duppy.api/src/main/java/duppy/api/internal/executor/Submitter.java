package duppy.api.internal.executor;

import java.util.concurrent.RejectedExecutionException;

/** Puts a command into the executor's list and then into the scheduler, or into neither. */
record Submitter(CommandList commands, ExecutorBackend backend) {
  /** With {@code resumed}, it continues work that was let in, and no limit refuses it. */
  void submit(Runnable body, long delayNanos, boolean resumed) {
    Command command = register(body);
    try {
      if (resumed) {
        command.timedBy(backend.resume(delayNanos, command));
      } else if (delayNanos > 0) {
        command.timedBy(backend.schedule(delayNanos, command));
      } else {
        command.queuedAs(backend.submit(command));
      }
    } catch (RuntimeException | Error refusal) {
      // If a shutdownNow or a cancel took the command first, that is its one outcome.
      if (command.withdraw()) {
        throw refusal;
      }
    }
  }

  private Command register(Runnable body) {
    Command command = commands.add(body);
    if (command == null) {
      throw new RejectedExecutionException(
          backend.stopping()
              ? "This executor's scheduler has been stopped."
              : "This executor has been shut down. Get a new one from Scheduler.executor.");
    }
    if (body instanceof CommandFuture<?> future) {
      future.runBy(command);
    }
    return command;
  }
}
