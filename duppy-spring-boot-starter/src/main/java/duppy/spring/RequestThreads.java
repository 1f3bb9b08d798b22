package duppy.spring;

import static java.util.Objects.requireNonNull;

import duppy.api.Scheduler;
import duppy.spring.DuppyProperties.RankedThreads;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.env.Environment;

/** Makes a virtual thread for each request: a ranked one where the JVM allows it. */
final class RequestThreads implements DisposableBean {
  private static final Log log = LogFactory.getLog("duppy");
  private static final String VIRTUAL = "spring.threads.virtual.enabled";
  private static final String HOW_TO_RANK =
      "Put \"Add-Opens: java.base/java.lang\" in the executable jar's manifest, or give the JVM"
          + " --add-opens java.base/java.lang=ALL-UNNAMED.";

  /** Whether the application has asked for virtual threads, or refused them. Null if neither. */
  final @Nullable Boolean wantsVirtual;

  private final ThreadFactory threads;
  private final boolean areRanked;
  private final boolean areRequired;
  private final Runnable announcement;
  private final JdkCarriers carriers = new JdkCarriers();
  private final AtomicLong made = new AtomicLong();
  private final AtomicBoolean isInUse = new AtomicBoolean();
  private final AtomicBoolean wasDeclined = new AtomicBoolean();

  RequestThreads(Tiers tiers, RankedThreads mode, Environment environment) {
    wantsVirtual = Binder.get(environment).bind(VIRTUAL, Boolean.class).orElse(null);
    areRequired = mode == RankedThreads.REQUIRED;
    if (areRequired && !areAllowed()) {
      throw new SetupException(
          "duppy.ranked-threads is required, but " + VIRTUAL + " is false.",
          "Ranked threads are virtual threads, so remove one of the two properties.");
    }
    ThreadFactory ranked = null;
    Runnable message = () -> log.info("Duppy runs requests on plain virtual threads, as asked.");
    try {
      if (mode != RankedThreads.OFF) {
        ranked = tiers.scheduler.threadFactory(tiers.normal.priority());
        message = () -> log.info("Duppy runs requests on ranked threads.");
      }
    } catch (IllegalStateException unavailable) {
      boolean hasFlag = Object.class.getModule().isOpen("java.lang", Scheduler.class.getModule());
      String mend = hasFlag ? String.valueOf(unavailable.getMessage()) : HOW_TO_RANK;
      if (areRequired) {
        throw new SetupException(
            "duppy.ranked-threads is required, but they are not available.", mend);
      }
      message =
          () ->
              log.warn(
                  "Duppy runs requests on plain virtual threads, behind the same gates, since"
                      + " ranked threads are not available. "
                      + mend);
    }
    areRanked = ranked != null;
    threads = ranked != null ? ranked : Thread.ofVirtual().factory();
    announcement = message;
  }

  boolean areAllowed() {
    return !Boolean.FALSE.equals(wantsVirtual);
  }

  boolean areRankedAndInUse() {
    return areRanked && isInUse.get();
  }

  /** Returns an executor for a server, and says once what its threads are. */
  Executor use() {
    if (!isInUse.getAndSet(true)) {
      announcement.run();
      // An application that has asked for virtual threads has had no more carriers before.
      carriers.setAdded(!areRanked && wantsVirtual == null);
    }
    // A request's thread may hand the server work for another request, as by an async dispatch.
    return task ->
        newThread(Thread.currentThread().isVirtual() ? () -> startUninherited(task) : task).start();
  }

  /** A ranked factory's threads inherit thread-locals. A child need not, and is ranked too. */
  private static void startUninherited(Runnable task) {
    Thread parent = Thread.currentThread();
    Thread child =
        Thread.ofVirtual()
            .name(parent.getName())
            .inheritInheritableThreadLocals(false)
            .unstarted(task);
    child.setContextClassLoader(parent.getContextClassLoader());
    child.start();
  }

  /** Says once that a server keeps threads which the application has chosen. */
  void decline() {
    if (areRequired) {
      throw new SetupException(
          "duppy.ranked-threads is required, but the application gives the server an executor of its own.",
          "Remove that executor, or the property.");
    }
    if (!wasDeclined.getAndSet(true)) {
      log.info(
          "Duppy leaves the server the threads that the application chose, by %s. A request that waits at a gate holds one."
              .formatted(areAllowed() ? "an executor of its own" : VIRTUAL + "=false"));
    }
  }

  @Override
  public void destroy() {
    carriers.setAdded(false);
  }

  /** This class is no {@code ThreadFactory}, which the application might inject for its own. */
  Thread newThread(Runnable task) {
    Thread thread = requireNonNull(threads.newThread(task));
    thread.setName("duppy-request-" + made.incrementAndGet());
    return thread;
  }
}
