package duppy.jdbc;

import duppy.api.Priority;
import duppy.api.Scheduler;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.locks.LockSupport;

/** A thread that has been started, and its result. */
final class Caller<T> {
  private final FutureTask<T> task;
  private final Thread thread;

  Caller(ThreadFactory factory, Callable<T> body) {
    task = new FutureTask<>(body);
    thread = factory.newThread(task);
    thread.start();
  }

  static <T> Caller<T> platform(Callable<T> body) {
    return new Caller<>(Thread.ofPlatform().daemon().factory(), body);
  }

  static <T> Caller<T> ranked(Scheduler<Priority> scheduler, int rank, Callable<T> body) {
    return new Caller<>(scheduler.threadFactory(Priority.direct(rank)), body);
  }

  /** Returns once it holds. The test's timeout ends a wait for what never does. */
  static void until(Callable<Boolean> condition) throws Exception {
    while (!condition.call()) {
      Thread.sleep(1);
    }
  }

  boolean waitsFor(Object blocker) {
    return blocker.equals(LockSupport.getBlocker(thread));
  }

  /** Returns once it is in the line. */
  Caller<T> inLineOf(RankedDataSource source) throws Exception {
    until(() -> waitsFor(source) || isDone());
    if (isDone()) {
      throw new AssertionError("It did not wait, and gave " + join());
    }
    return this;
  }

  boolean isDone() {
    return task.isDone();
  }

  T join() throws Exception {
    return task.get();
  }

  T interruptAndJoin() throws Exception {
    thread.interrupt();
    return join();
  }
}
