package duppy.integration.scheduler.lifecycle;

import static duppy.api.Priority.threaded;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import duppy.api.Priority;
import duppy.api.Scheduler;
import duppy.api.internal.computation.ComputationEngine;
import duppy.api.internal.engine.EngineBuilder;
import duppy.api.ivar.IVar;
import duppy.integration.scheduler.fixtures.FaultyPlatform;
import duppy.integration.scheduler.fixtures.Fixture;
import duppy.integration.scheduler.fixtures.OwnJvm;
import java.io.File;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.SocketTimeoutException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Threads and classes that are no longer needed are let go. */
@Timeout(30)
class IdleResourcesTest extends Fixture {
  @Test
  void blockingThreadsLeaveAfterTenIdleSecondsAndComeBackOnDemand() {
    FaultyPlatform platform = new FaultyPlatform();
    adopt(((EngineBuilder<Priority>) on("domains:1")).build(platform, ComputationEngine.choose()));
    s.start();
    List<Latch> burst = Stream.generate(() -> occupy(threaded(0))).limit(20).toList();
    List<Thread> threads = newThreads().filter(t -> t.getName().contains("auxiliary")).toList();
    burst.forEach(Latch::open);
    until(() -> s.snapshot().slotsInUse() == 0);
    runOne(threaded(0));
    assertThat(threads).hasSize(20).allMatch(Thread::isAlive);
    until(() -> threads.stream().allMatch(t -> t.getState() == Thread.State.TIMED_WAITING));

    platform.skippedNanos = ofSeconds(11).toNanos();
    threads.forEach(LockSupport::unpark);
    until(() -> threads.stream().noneMatch(Thread::isAlive));
    runOne(threaded(0));
  }

  @Test
  void aClassLoaderThatRanASchedulerIsCollected() throws Exception {
    assertThat(OwnJvm.run(Unloads.class, "").output()).isEqualTo("collected");
  }

  static final class Unloads {
    public static void main(String[] args) throws Exception {
      Reference<ClassLoader> loader = runInOwnLoader();
      for (int i = 0; i < 20 && !loader.refersTo(null); i++) {
        System.gc();
      }
      System.out.print(loader.refersTo(null) ? "collected" : "kept");
    }

    private static Reference<ClassLoader> runInOwnLoader() throws Exception {
      List<URL> path = new ArrayList<>();
      for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
        path.add(Path.of(entry).toUri().toURL());
      }
      Thread main = Thread.currentThread();
      try (URLClassLoader loader =
          new URLClassLoader(path.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
        main.setContextClassLoader(loader);
        Class<?> application = loader.loadClass(Application.class.getName());
        ((Callable<?>) application.getConstructor().newInstance()).call();
        return new WeakReference<>(loader);
      } finally {
        main.setContextClassLoader(ClassLoader.getSystemClassLoader());
      }
    }
  }

  /** Makes the JVM's first socket wait and first timed park, and uses cells on the main thread. */
  public static final class Application implements Callable<Object> {
    @Override
    public Object call() throws Exception {
      try (Scheduler<Priority> s = Scheduler.standard().build();
          ServerSocket silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
        s.start();
        silent.setSoTimeout(20);
        Callable<Object> accept =
            () -> {
              try {
                return silent.accept();
              } catch (SocketTimeoutException expected) {
                return "timed out";
              }
            };
        s.spawn(threaded(0), accept).result().join();
        return IVar.of(1).map(one -> one + 1).join();
      }
    }
  }
}
